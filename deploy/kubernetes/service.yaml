# A cluster IP balances connections, and gRPC keeps one for all its calls. So this Service has none: its name
# gives every ready pod, and a client of dns:///queenside:50051 spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: queenside
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: queenside}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
    - {name: metrics, port: 9464, targetPort: metrics, appProtocol: http}
