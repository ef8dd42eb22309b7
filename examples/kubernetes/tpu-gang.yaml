# A 2x2x4 slice: four hosts of one cube, with four chips each.
apiVersion: batch/v1
kind: Job
metadata:
  name: slice
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels:
        berth.dev/gang: slice
        berth.dev/gang-size: "4"
      annotations:
        berth.dev/layout: tpu7x=2x2x4
    spec:
      schedulerName: berth
      restartPolicy: Never
      # The launch environment names the nodes' addresses.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: main
          image: trainer
          command: [sh, -c, ". /etc/berth/env && exec python train.py"]
          resources:
            limits:
              google.com/tpu: 4
          volumeMounts:
            - {name: berth, mountPath: /etc/berth}
      volumes:
        - name: berth
          downwardAPI:
            items:
              - path: env
                fieldRef:
                  fieldPath: metadata.annotations['berth.dev/env']
