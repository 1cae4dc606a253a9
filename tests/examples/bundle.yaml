# A kernel author's submission: one run, with all that it refers to. Everything here is fictional.
#
#     benchlog import --log runs bundle.yaml --dry-run      see what would be added, for good
#     benchlog import --log runs bundle.yaml --cite out/    add it, and keep the receipt
#
# There are no digests to work out: benchlog fills each in from the part beside it.

run:
  apiVersion: kernelindex.dev/v1alpha1
  kind: BenchmarkRun
  metadata:
    name: swift-4096x4096-k2
    title: Swift single-pass softmax on Kestrel K2
  spec:
    status: passed
    correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0008}
    timing:
      primaryStatistic: median
      samples: 500
      latencyNs: # whole nanoseconds, or a number with ns, us, ms or s
        median: 22.15 us
        p05: 21.86 us
        p95: 22.7 us
        confidence95: [22.05 us, 22.25 us]
    observedAt: "2026-03-20T14:30:00Z" # always UTC

# The kernel that was measured.
implementation:
  apiVersion: kernelindex.dev/v1alpha1
  kind: ImplementationRevision
  metadata:
    name: swift-softmax
    title: Swift single-pass softmax
    authors: [{name: Swift project}] # a log can never delete a name
  spec:
    projectRevision: {repository: "https://example.org/swift/kernels", version: 0.3.1}
    callable: {language: cuda, path: src/softmax.cu, symbol: softmax}
    support: {hardwareArchitectures: [k2], dtypes: [bf16]}
    licensing: {declared: Apache-2.0}

# Runs are ranked together only if the specs of the four parts below are the same, so copy them
# from the runs that you want to be compared with. These match the first group in catalog/.
operation:
  apiVersion: kernelindex.dev/v1alpha1
  kind: OperationSpec
  metadata: {name: softmax, title: Row softmax}
  spec:
    family: softmax
    axes:
      rows: {role: variable, type: integer, minimum: 1}
      columns: {role: variable, type: integer, minimum: 1}
    inputs:
      - {name: logits, tensor: {shape: [rows, columns], dtype: bf16}}
    outputs:
      - {name: weights, tensor: {shape: [rows, columns], dtype: bf16}}
    semantics: {mutation: none, determinism: deterministic}

workload:
  apiVersion: kernelindex.dev/v1alpha1
  kind: WorkloadCase
  metadata: {name: softmax-4096x4096, title: "Softmax, 4,096 rows of 4,096"}
  spec:
    axes: {rows: 4096, columns: 4096}
    tensors:
      logits: {shape: [4096, 4096], dtype: bf16, data: {generator: normal, seed: 7}}
    correctness: {comparator: elementwise_close, maxAbsoluteError: 0.002}

protocol:
  apiVersion: kernelindex.dev/v1alpha1
  kind: BenchmarkProtocol
  metadata: {name: stopwatch-median, title: Median of 500 launches}
  spec:
    harness: {name: stopwatch, version: "3.2"}
    measurement: {timer: device_events, warmupIterations: 100, samples: 500, primaryStatistic: median}
    devicePolicy: {clocksLocked: true}

environment:
  apiVersion: kernelindex.dev/v1alpha1
  kind: ExecutionEnvironment
  metadata: {name: kestrel-k2, title: "Kestrel K2, locked clocks"}
  spec:
    hardware: {vendor: kestrel, product: Kestrel K2, architecture: k2, memoryBytes: 103079215104}
    software: {operatingSystem: Debian 12, driver: "41.7"}
    settings: {clocksLocked: true, powerLimitWatts: 550}
