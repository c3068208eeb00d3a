apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: queenside
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: queenside}
  minReplicas: 2
  maxReplicas: 10
  # CPU follows the busy ratio and needs no adapter. The target is under a half of the two cores, so that a
  # worker whose one network thread is full is over it too.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 45}
