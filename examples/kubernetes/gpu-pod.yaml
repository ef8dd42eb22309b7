# Four GPUs of one aligned chunk. Berth writes its choice to the pod's annotations as it binds the pod.
apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  schedulerName: berth
  restartPolicy: Never
  containers:
    - name: main
      image: trainer
      resources:
        limits:
          nvidia.com/gpu: 4
      env:
        # Read by the NVIDIA container runtime. Do not set CUDA_VISIBLE_DEVICES to the same list:
        # inside the container the GPUs count from 0 again.
        - name: NVIDIA_VISIBLE_DEVICES
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['berth.dev/visible-devices']
