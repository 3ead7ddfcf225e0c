packages:
  - apps/*
