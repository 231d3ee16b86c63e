version: v2
modules:
  - path: proto
    lint:
      use: [STANDARD, COMMENTS]
    breaking:
      use: [FILE]
  # `make generate` prints buf/validate/validate.proto here, so that no Buf registry is needed.
  - path: .tools/proto
    lint:
      ignore: [.tools/proto]
    breaking:
      ignore: [.tools/proto]
