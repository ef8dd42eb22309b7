apiVersion: v1
kind: Service
metadata:
  name: {{ include "berth.name" . }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: server
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "berth.serverSelector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
{{- if eq (include "berth.schedulerMode" .) "external" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "berth.name" . }}-extender
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  # One replica has to hear about all the pods of a gang before it reserves their nodes.
  sessionAffinity: ClientIP
  selector: {{- include "berth.serverSelector" . | nindent 4 }}
  ports:
    - {name: extender, port: {{ .Values.kubernetes.extender.port }}, targetPort: extender}
{{- end }}
