apiVersion: v2
name: berth
description: Tells any scheduler which nodes, and exactly which GPUs or TPUs, a job should get
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.29.0-0"
keywords: [gpu, tpu, scheduler, topology]
