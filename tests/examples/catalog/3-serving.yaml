# Fictional. One model served in two number formats.
---
apiVersion: kernelindex.dev/v1alpha1
kind: ModelRevision
metadata: {name: wren-7b, title: Wren 7B}
spec:
  model: wren-7b-chat
  tokenizer: {name: wren-bpe}
  parameterCount: 7100000000
  contextLength: 16384
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingStackRevision
metadata: {name: roost-2.1, title: Roost 2.1}
spec:
  project: {name: roost, repository: 'https://example.org/roost'}
  revision: {version: 2.1.0}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingWorkload
metadata: {name: support-chat, title: 'Support chat, 12 requests a second'}
spec:
  dataset: {name: support-chat}
  streaming: true
  loadGeneration: open_loop
  requestRatePerSecond: 12
  durationSeconds: 900
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingConfiguration
metadata: {name: roost-bf16, title: Roost in bf16}
spec:
  stackDigest: sha256:8479520f786e2e3b8d4ffb5aa18b4455db8d73f766dc95eb2793dbacb093e306
  dtype: bf16
  limits: {maxBatchSize: 128}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingRun
metadata: {name: wren-7b-bf16-k2, title: Wren 7B in bf16 on Kestrel K2}
spec:
  modelDigest: sha256:8ccaeab0d0a05701ec0d167ad5cb74415275f763e33d365cfd0d480f644f96e6
  configurationDigest: sha256:6158f5b16dc9f6c12a07194ab9c5ebd3c1ec6bb39c5b253335322022a94e5b0f
  workloadDigest: sha256:6c285fb55a87c8e7c62c6dba44166db1ab2823551a65a10f49170960993002ef
  topology:
    acceleratorVendor: kestrel
    acceleratorModel: Kestrel K2
    acceleratorsPerNode: 1
    nodeCount: 1
  harness: {name: flock, version: '0.9'}
  qualityPolicy: within_one_percent
  status: valid
  measurements:
  - metric: output_token_throughput_tps
    unit: tokens_per_second
    statistic: mean
    value: 6240
  - {metric: ttft_ms, unit: ms, statistic: p99, value: 412}
  observedAt: '2026-03-14T16:00:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingConfiguration
metadata: {name: roost-fp8, title: Roost in fp8}
spec:
  stackDigest: sha256:8479520f786e2e3b8d4ffb5aa18b4455db8d73f766dc95eb2793dbacb093e306
  dtype: fp8
  limits: {maxBatchSize: 128}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ServingRun
metadata: {name: wren-7b-fp8-k2, title: Wren 7B in fp8 on Kestrel K2}
spec:
  modelDigest: sha256:8ccaeab0d0a05701ec0d167ad5cb74415275f763e33d365cfd0d480f644f96e6
  configurationDigest: sha256:aec8bc3616268c9137ad44c4c671695aa549b7dfaa5b8a2e24474f3390150b3d
  workloadDigest: sha256:6c285fb55a87c8e7c62c6dba44166db1ab2823551a65a10f49170960993002ef
  topology:
    acceleratorVendor: kestrel
    acceleratorModel: Kestrel K2
    acceleratorsPerNode: 1
    nodeCount: 1
  harness: {name: flock, version: '0.9'}
  qualityPolicy: within_one_percent
  status: valid
  measurements:
  - metric: output_token_throughput_tps
    unit: tokens_per_second
    statistic: mean
    value: 9810
  - {metric: ttft_ms, unit: ms, statistic: p99, value: 268}
  observedAt: '2026-03-15T16:00:00Z'
