# Fictional. What the runs refer to: an operation, workloads, a protocol, machines and kernels.
---
apiVersion: kernelindex.dev/v1alpha1
kind: OperationSpec
metadata: {name: softmax, title: Row softmax}
spec:
  family: softmax
  axes:
    rows: {role: variable, type: integer, minimum: 1}
    columns: {role: variable, type: integer, minimum: 1}
  inputs:
  - name: logits
    tensor: {shape: [rows, columns], dtype: bf16}
  outputs:
  - name: weights
    tensor: {shape: [rows, columns], dtype: bf16}
  semantics: {mutation: none, determinism: deterministic}
---
apiVersion: kernelindex.dev/v1alpha1
kind: WorkloadCase
metadata: {name: softmax-4096x4096, title: 'Softmax, 4,096 rows of 4,096'}
spec:
  operationSpecDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  axes: {rows: 4096, columns: 4096}
  tensors:
    logits:
      shape: [4096, 4096]
      dtype: bf16
      data: {generator: normal, seed: 7}
  correctness: {comparator: elementwise_close, maxAbsoluteError: 0.002}
---
apiVersion: kernelindex.dev/v1alpha1
kind: WorkloadCase
metadata: {name: softmax-256x32768, title: 'Softmax, 256 rows of 32,768'}
spec:
  operationSpecDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  axes: {rows: 256, columns: 32768}
  tensors:
    logits:
      shape: [256, 32768]
      dtype: bf16
      data: {generator: normal, seed: 7}
  correctness: {comparator: elementwise_close, maxAbsoluteError: 0.002}
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkProtocol
metadata: {name: stopwatch-median, title: Median of 500 launches}
spec:
  harness: {name: stopwatch, version: '3.2'}
  measurement:
    timer: device_events
    warmupIterations: 100
    samples: 500
    primaryStatistic: median
  devicePolicy: {clocksLocked: true}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ExecutionEnvironment
metadata: {name: kestrel-k2, title: 'Kestrel K2, locked clocks'}
spec:
  hardware:
    vendor: kestrel
    product: Kestrel K2
    architecture: k2
    memoryBytes: 103079215104
  software: {operatingSystem: Debian 12, driver: '41.7'}
  settings: {clocksLocked: true, powerLimitWatts: 550}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ExecutionEnvironment
metadata: {name: kestrel-k1, title: 'Kestrel K1, locked clocks'}
spec:
  hardware:
    vendor: kestrel
    product: Kestrel K1
    architecture: k1
    memoryBytes: 51539607552
  software: {operatingSystem: Debian 12, driver: '41.7'}
  settings: {clocksLocked: true, powerLimitWatts: 550}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ImplementationRevision
metadata:
  name: tern-softmax
  title: Tern online softmax
  authors:
  - {name: Tern project}
spec:
  projectRevision:
    repository: https://example.org/tern/kernels
    commit: 77d1eefaf7e6e91b0f4d16b77fad6b483e7ba5f6
  operation:
    specDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  callable: {language: cuda, symbol: softmax}
  support: {hardwareArchitectures: [k1, k2], dtypes: [bf16]}
  licensing: {declared: MIT}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ImplementationRevision
metadata:
  name: plover-softmax
  title: Plover fused softmax
  authors:
  - {name: Plover project}
spec:
  projectRevision:
    repository: https://example.org/plover/kernels
    commit: 9b6ed356b8921b8e8cae3ed4c7212d6240e1290a
  operation:
    specDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  callable: {language: triton, symbol: softmax}
  support: {hardwareArchitectures: [k1, k2], dtypes: [bf16]}
  licensing: {declared: MIT}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ImplementationRevision
metadata:
  name: kestrel-dnn-softmax
  title: Kestrel DNN softmax
  authors:
  - {name: Kestrel}
spec:
  projectRevision: {version: 1.4.0}
  operation:
    specDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  callable: {language: cuda, symbol: softmax}
  support: {hardwareArchitectures: [k1, k2], dtypes: [bf16]}
  licensing: {}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ImplementationRevision
metadata:
  name: heron-softmax
  title: Heron three-pass softmax
  authors:
  - {name: Heron project}
spec:
  projectRevision:
    repository: https://example.org/heron/kernels
    commit: 8bf140db34c3fc03ca732867002d7396b5943481
  operation:
    specDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  callable: {language: python, symbol: softmax}
  support: {hardwareArchitectures: [k1, k2], dtypes: [bf16]}
  licensing: {declared: MIT}
---
apiVersion: kernelindex.dev/v1alpha1
kind: ImplementationRevision
metadata:
  name: shrike-softmax
  title: Shrike approximate softmax
  authors:
  - {name: Shrike project}
spec:
  projectRevision:
    repository: https://example.org/shrike/kernels
    commit: 0601a591ef98b84b81998c3d8e57c6ddfc3db46b
  operation:
    specDigest: sha256:1209c8b574c5cdf46d9d8b83f60637c64d763a76352bce615c908dc914e31579
  callable: {language: cuda, symbol: softmax}
  support: {hardwareArchitectures: [k1, k2], dtypes: [bf16]}
  licensing: {declared: MIT}
