#!/bin/bash
# Gives the Compose files to `docker-compose config`, and the Kubernetes files to a real API server on loopback.
# Nothing is run from them: there is no engine and no node.
. tests/deploy/common.sh

tools=$(realpath -m "${CLUSTER_TOOLS:-build/cluster-tools}")
[ -d "$tools" ] || micromamba create -y -q -p "$tools" -c conda-forge \
    docker-compose=5.5.1 etcd=3.4.16 kubernetes-client=1.34.3 kubernetes-server=1.34.3
PATH=$tools/bin:$PATH

docker-compose -f deploy/compose/compose.yaml config --quiet
docker-compose -f deploy/compose/compose.yaml -f deploy/compose/workers.yaml config --quiet

store=http://127.0.0.1:$(free_port)
start etcd etcd --data-dir "$SCRATCH/etcd" --listen-client-urls "$store" --advertise-client-urls "$store" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)"

port=$(free_port)
token=$(openssl rand -hex 16)
echo "$token,check,1,system:masters" >"$SCRATCH/tokens"
openssl genrsa -out "$SCRATCH/accounts.pem" 2048
start api kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --secure-port "$port" \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
    --cert-dir "$SCRATCH" --token-auth-file "$SCRATCH/tokens" --service-account-issuer check \
    --service-account-key-file "$SCRATCH/accounts.pem" --service-account-signing-key-file "$SCRATCH/accounts.pem"

cluster() {
    kubectl --kubeconfig /dev/null --cache-dir "$SCRATCH/cache" --server "https://127.0.0.1:$port" --token "$token" \
        --certificate-authority "$SCRATCH/apiserver.crt" --warnings-as-errors "$@"
}
PATIENCE=600 await cluster get --raw /readyz
cluster create namespace orrery
cluster label namespace orrery pod-security.kubernetes.io/warn=restricted
for set in daemon workers; do
    cluster apply --namespace orrery --validate=strict -k "deploy/kubernetes/$set"
done
cluster get --namespace orrery statefulset/orrery -o yaml | grep -q ORRERY_QUEUE
