name: release
on: workflow_dispatch

permissions:
  contents: read

jobs:
  # Debian 12's glibc is the oldest that benchreg is built against.
  bundles:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      # Only the current versions' sources can be had.
      - name: Bring the image up to date
        run: |
          sed -i 's/^Types: deb$/Types: deb deb-src/' /etc/apt/sources.list.d/debian.sources
          apt-get update && apt-get upgrade --yes && apt-get install --yes git ca-certificates
      # With git itself, so that no action is needed.
      - name: Check out
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init -q . && git config --global --add safe.directory "$PWD"
          git config credential.helper "!f() { echo username=x; echo password=\$TOKEN; }; f"
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          git fetch -q --depth 1 origin "$GITHUB_SHA" && git checkout -q FETCH_HEAD
      - name: Make the bundles
        run: |
          ci/bootstrap bundles
          BENCHREG_BUNDLES=file://$PWD/build/bundles ci/get-benchreg build/trial | grep -x bundle
      - name: Add the sources of their libraries
        run: |
          mkdir build/library-sources && cd build/library-sources
          sort -u ../bundle/share/doc/benchreg/licences/SOURCES \
            ../arm*/bundle/share/doc/benchreg/licences/SOURCES | xargs apt-get source --download-only
          tar -C .. -cf ../bundles/library-sources.tar library-sources
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: bundles
          path: build/bundles
          if-no-files-found: error

  release:
    needs: bundles
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    env:
      TOKEN: ${{ github.token }}
    steps:
      - name: Check out
        run: |
          git init -q .
          git config credential.helper "!f() { echo username=x; echo password=\$TOKEN; }; f"
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          git fetch -q --depth 1 origin "$GITHUB_SHA" && git checkout -q FETCH_HEAD
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: bundles
          path: build/bundles
      - name: Record the checksums, and release that commit
        run: |
          tag=v$(sed -n 's/^VERSION := //p' Makefile)
          (cd build/bundles && sha256sum --check ./*.sha256)
          sed -i '/^#/!d' ci/bundles
          awk -v folder="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag" \
            '{ print $1, folder "/" $2 }' build/bundles/*.sha256 >>ci/bundles
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -qm "Release $tag" ci/bundles
          git push origin "HEAD:refs/tags/$tag"
          GH_TOKEN=$TOKEN gh release create "$tag" --verify-tag --notes 'See CHANGELOG.md.' build/bundles/*
          git push origin "HEAD:$GITHUB_REF" ||
            echo "::warning::Only $tag lists the bundles. Merge it for this branch to use them."
