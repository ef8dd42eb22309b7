{{- if .Values.discover.enabled }}
{{- $discover := .Values.discover }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "berth.name" . }}-discover
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "berth.instance" . | nindent 6 }}
      app.kubernetes.io/component: discover
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels:
        {{- include "berth.labels" . | nindent 8 }}
        app.kubernetes.io/component: discover
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        {{- include "berth.podSecurity" . | nindent 8 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $discover.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with $discover.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $discover.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: discover
          {{- include "berth.image" . | nindent 10 }}
          args:
            - discover
            - --url=http://{{ include "berth.name" . }}.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
            - --token-file=/etc/berth/tokens/node-agent
            - --node=$(NODE_NAME)
            - --sysfs=/host/sys
            - --interval={{ $discover.interval }}
            {{- range $discover.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            {{- with $discover.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml $discover.resources | nindent 12 }}
          securityContext:
            {{- include "berth.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: sys, mountPath: /host/sys, readOnly: true}
            - {name: tokens, mountPath: /etc/berth/tokens, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: sys
          hostPath: {path: /sys, type: Directory}
        - name: tokens
          secret:
            secretName: {{ include "berth.tokenSecret" . | quote }}
            defaultMode: 0440
            items:
              - {key: node-agent, path: node-agent}
{{- end }}
