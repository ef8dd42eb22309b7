{{- if include "berth.schedulerMode" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "berth.name" . }}-scheduler
  labels: {{- include "berth.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- include "berth.schedulerConfig" . | nindent 4 }}
{{- end }}
