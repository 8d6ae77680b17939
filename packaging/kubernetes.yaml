# Replicas of a file whose queues are all on Amazon SQS. Set the image and the role, then:
#   kubectl create configmap millrace --from-file=millrace.yaml
#   kubectl apply -f kubernetes.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: millrace
  annotations:
    # A role with the policy that `millrace iam-policy` prints. EKS Pod Identity needs no annotation.
    eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/millrace
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace
spec:
  replicas: 2
  selector:
    matchLabels: {app: millrace}
  template:
    metadata:
      labels: {app: millrace}
    spec:
      serviceAccountName: millrace
      # Longer than --grace, so that the last deletes are sent.
      terminationGracePeriodSeconds: 30
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: millrace
          image: millrace
          args: ["run", "/etc/millrace/millrace.yaml", "--watch", "--grace", "25s", "--log-format", "json",
                 "--http", "0.0.0.0:8080", "--console", "0.0.0.0:9325", "--read-only"]
          envFrom:
            # MILLRACE_CONSOLE_TOKEN, and the variables that the file reads.
            - secretRef: {name: millrace, optional: true}
          ports:
            - {name: http, containerPort: 8080}
            - {name: console, containerPort: 9325}
          livenessProbe:
            httpGet: {path: /healthz, port: console}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: console}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            # Also keeps a queue from landing on the embedded broker, whose data would go with the pod.
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: file, mountPath: /etc/millrace, readOnly: true}
      volumes:
        - name: file
          configMap: {name: millrace}
