{{- if and (not .Values.postgresql.url) (gt (int .Values.replicas) 1) }}
{{- fail "SQLite serves one replica; set postgresql.url for more." }}
{{- end }}
apiVersion: apps/v1
kind: {{ if .Values.postgresql.url }}Deployment{{ else }}StatefulSet{{ end }}
metadata:
  name: {{ include "berth.name" . }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "berth.serverSelector" . | nindent 6 }}
  template:
    {{- include "berth.pod" . | nindent 4 }}
  {{- if .Values.postgresql.url }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  {{- else }}
  serviceName: {{ include "berth.name" . }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.sqlite.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.sqlite.size | quote }}
  {{- end }}
