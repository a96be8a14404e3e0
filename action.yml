name: acervo check
description: Stop a broken or mislabelled model, vocabulary or sample before it is released.
branding: {icon: check-circle, color: green}

inputs:
  path:
    description: The folders or files to check, one on each line.
    default: .
  against:
    description: A folder, or a release or alias on the daemon, to compare with.
    default: ""
  collection:
    description: The collection's name, or its YAML file. Left out, it is ACERVO_COLLECTION, or else regional-spanish.
    default: ""
  url:
    description: The daemon's address, if `against` names a release. Left out, it is ACERVO_URL.
    default: ""
  strict:
    description: Whether to fail on a warning that the same bytes did not have in `against`.
    default: "true"

runs:
  using: composite
  steps:
    # actions/setup-go would change PATH and GOTOOLCHAIN for the caller's later steps.
    - name: Build acervo
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        export GOTOOLCHAIN=auto GOWORK=off GOOS= GOARCH=
        # A Go of 1.21 or later fetches the version that go.mod names by itself.
        if ! go list -m >/dev/null 2>&1; then
          version=$(sed -n 's/^go //p' go.mod)
          system=$(uname -s | tr '[:upper:]' '[:lower:]')
          machine=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
          tools=$(mktemp -d "$RUNNER_TEMP/go.XXXXXX")
          curl -fsSL --retry 3 -o "$tools/go.tar.gz" "https://go.dev/dl/go$version.$system-$machine.tar.gz"
          tar -xzf "$tools/go.tar.gz" -C "$tools"
          export PATH="$tools/go/bin:$PATH" GOROOT=
        fi
        go build -tags nomsgpack -buildvcs=false -o "$RUNNER_TEMP/acervo" ./cmd/acervo

    - name: Check
      shell: bash
      # Inputs reach the shell only as variables, so they stay text.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_COLLECTION: ${{ inputs.collection }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: |
        paths=()
        while read -r path; do
          if [[ -n $path ]]; then paths+=("$path"); fi
        done <<<"${INPUT_PATH//$'\r'/}"
        if [[ -n $INPUT_URL ]]; then export ACERVO_URL=$INPUT_URL; fi
        if [[ -n $INPUT_COLLECTION ]]; then export ACERVO_COLLECTION=$INPUT_COLLECTION; fi
        "$RUNNER_TEMP/acervo" check --format=github --strict="$INPUT_STRICT" \
          --against="$INPUT_AGAINST" -- "${paths[@]}"
