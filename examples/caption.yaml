# scenewright run examples/caption.yaml
backbone:
  use: cascade
  language: en

steps:
  scripts:
    use: caption
    source:
      use: files
      paths: [clip.mp4]
