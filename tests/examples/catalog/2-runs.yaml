# Fictional. Three comparison groups. In the first, Tern and Plover tie, since their confidence
# intervals overlap, and Shrike is fastest but wrong.
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: heron-4096x4096-k2, title: Heron three-pass softmax on Kestrel K2}
spec:
  implementationDigest: sha256:87df61fde78d4f73986b1a1024362701fd76022d625459efc3066828671ef7e4
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 61440, p05: 60510, p95: 62990, confidence95: [61130, 61750]}
  evidence:
    logs:
      uri: https://example.org/logs/heron-4096x4096-k2.txt
      digest: sha256:36c755e9260bb94cf717f6ae6c2f261329d2c25ff3c43862599dab50c26ab01e
  observedAt: '2026-03-02T09:12:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: kestrel-dnn-4096x4096-k2, title: Kestrel DNN softmax on Kestrel K2}
spec:
  implementationDigest: sha256:a86350576bd11e545927abb542aedf94491b3b67b716282ca36f485d172e7f83
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 27960, p05: 27540, p95: 28660, confidence95: [27820, 28100]}
  observedAt: '2026-03-02T10:29:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: plover-4096x4096-k2, title: Plover fused softmax on Kestrel K2}
spec:
  implementationDigest: sha256:4b4a1d4900a6b64a7a24f47a52f41155b084bab85ba39ade77fd870ef43af6aa
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 24510, p05: 24150, p95: 25110, confidence95: [24390, 24630]}
  evidence:
    logs:
      uri: https://example.org/logs/plover-4096x4096-k2.txt
      digest: sha256:f7aa1451d1b95b82f4b8412f191584ea89b52e683ab9563e1da2bd9dbc02b9a1
  observedAt: '2026-03-05T11:46:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: tern-4096x4096-k2, title: Tern online softmax on Kestrel K2}
spec:
  implementationDigest: sha256:ab6f66b934a0a0310833e3aa4b79e79e96a77c7bc85efa96ae4eaf977ca38a34
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 24380, p05: 24050, p95: 24930, confidence95: [24270, 24490]}
  evidence:
    logs:
      uri: https://example.org/logs/tern-4096x4096-k2.txt
      digest: sha256:99f0474ebe98d4c8a2a76aa81b51b468606f161e919fc1f463a10ca26f80a506
  observedAt: '2026-03-09T12:03:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata:
  name: shrike-4096x4096-k2
  title: Shrike approximate softmax on Kestrel K2
spec:
  implementationDigest: sha256:b8099cbb58037ba259ad5572b9f1e7f81d9d105ef8cfa25314954b8910846b38
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: incorrect_numerical
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.031}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 19870, p05: 19600, p95: 20320, confidence95: [19780, 19960]}
  evidence:
    logs:
      uri: https://example.org/logs/shrike-4096x4096-k2.txt
      digest: sha256:931a7342367e0f4aa5b0ef18b21ecb6c24d6e5b6872d50a5d0af3fc26a42e37f
  observedAt: '2026-03-11T13:20:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: heron-256x32768-k2, title: Heron three-pass softmax on Kestrel K2}
spec:
  implementationDigest: sha256:87df61fde78d4f73986b1a1024362701fd76022d625459efc3066828671ef7e4
  workloadDigest: sha256:9b9d8b45777763a04966f23501f8522ac6b19f59eade2b5e5e87e536d90d2c5c
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 48900, p05: 48120, p95: 50200, confidence95: [48640, 49160]}
  evidence:
    logs:
      uri: https://example.org/logs/heron-256x32768-k2.txt
      digest: sha256:1fb3f8cc1b3075330bdff78c87006f3a1789cc897c73f14f900120e02761d57a
  observedAt: '2026-03-02T14:37:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: plover-256x32768-k2, title: Plover fused softmax on Kestrel K2}
spec:
  implementationDigest: sha256:4b4a1d4900a6b64a7a24f47a52f41155b084bab85ba39ade77fd870ef43af6aa
  workloadDigest: sha256:9b9d8b45777763a04966f23501f8522ac6b19f59eade2b5e5e87e536d90d2c5c
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 16220, p05: 16010, p95: 16570, confidence95: [16150, 16290]}
  evidence:
    logs:
      uri: https://example.org/logs/plover-256x32768-k2.txt
      digest: sha256:dbe25e418ec4803f57115949c6af6aed9e15daaad54d66782b72701eeb03ec32
  observedAt: '2026-03-05T15:54:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: tern-256x32768-k2, title: Tern online softmax on Kestrel K2}
spec:
  implementationDigest: sha256:ab6f66b934a0a0310833e3aa4b79e79e96a77c7bc85efa96ae4eaf977ca38a34
  workloadDigest: sha256:9b9d8b45777763a04966f23501f8522ac6b19f59eade2b5e5e87e536d90d2c5c
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:ee14c31da7700a73286cf45b568ff14f65dbd9a0f341e221b5b99e85db957ccf
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 13750, p05: 13570, p95: 14050, confidence95: [13690, 13810]}
  evidence:
    logs:
      uri: https://example.org/logs/tern-256x32768-k2.txt
      digest: sha256:86eb9bb9927cd5b012cc605d6ab840de8183a141a5366650d8a81741ab788630
  observedAt: '2026-03-09T16:11:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: kestrel-dnn-4096x4096-k1, title: Kestrel DNN softmax on Kestrel K1}
spec:
  implementationDigest: sha256:a86350576bd11e545927abb542aedf94491b3b67b716282ca36f485d172e7f83
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:211fb3ac94401a9946eaab3872948b1eb6b47b29a1ecdc2d8a30553b7e944106
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 52300, p05: 51580, p95: 53500, confidence95: [52060, 52540]}
  observedAt: '2026-03-03T09:28:00Z'
---
apiVersion: kernelindex.dev/v1alpha1
kind: BenchmarkRun
metadata: {name: tern-4096x4096-k1, title: Tern online softmax on Kestrel K1}
spec:
  implementationDigest: sha256:ab6f66b934a0a0310833e3aa4b79e79e96a77c7bc85efa96ae4eaf977ca38a34
  workloadDigest: sha256:10b6d76c3e297d7850adb09867ea043896fb663e5e0dc8c775b5d4d3bde38189
  protocolDigest: sha256:2bbf7853ec100cb88235eb1bcdcf74cdb7f38f9dc16c2a789b27d42081642853
  environmentDigest: sha256:211fb3ac94401a9946eaab3872948b1eb6b47b29a1ecdc2d8a30553b7e944106
  status: passed
  correctness: {comparator: elementwise_close, maximumAbsoluteError: 0.0009}
  timing:
    primaryStatistic: median
    samples: 500
    latencyNs: {median: 55180, p05: 54370, p95: 56530, confidence95: [54910, 55450]}
  evidence:
    logs:
      uri: https://example.org/logs/tern-4096x4096-k1.txt
      digest: sha256:61860c087f54a3e17ac73add153378c03b37df311eb8446c7b22c04e51fe381b
  observedAt: '2026-03-10T10:45:00Z'
