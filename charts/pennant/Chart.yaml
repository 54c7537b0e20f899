apiVersion: v2
name: pennant
description: A multi-cluster control plane that serves Karmada's APIs
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
