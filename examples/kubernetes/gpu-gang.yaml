# Two whole nodes, both or neither, with eight processes on each.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    metadata:
      labels:
        berth.dev/gang: pretrain
        berth.dev/gang-size: "2"
      annotations:
        berth.dev/tasks-per-pod: "8"
    spec:
      schedulerName: berth
      restartPolicy: Never
      # The launch environment names the nodes' addresses.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: main
          image: trainer
          command: [sh, -c, ". /etc/berth/env && exec torchrun train.py"]
          resources:
            limits:
              nvidia.com/gpu: 8
          env:
            - name: NVIDIA_VISIBLE_DEVICES
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['berth.dev/visible-devices']
          volumeMounts:
            - {name: berth, mountPath: /etc/berth}
      volumes:
        - name: berth
          downwardAPI:
            items:
              - path: env
                fieldRef:
                  fieldPath: metadata.annotations['berth.dev/env']
