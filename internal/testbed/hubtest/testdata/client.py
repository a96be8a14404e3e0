"""Drives the stand-in at HF_ENDPOINT with the Hub's own client, in one process."""

import os
import random
import sys
from pathlib import Path
from unittest import TestCase

from huggingface_hub import HfApi, errors
from huggingface_hub.cli.hf import app

os.chdir(sys.argv[1])
api, test, repo = HfApi(), TestCase(), "acme/demo"


def hf(*args):
    assert not app(list(args), standalone_mode=False), args


def refused(status, call, *args, **options):
    with test.assertRaises(errors.HfHubHTTPError) as caught:
        call(*args, **options)
    test.assertEqual(caught.exception.response.status_code, status)


files = {
    "README.md": b"---\nlicense: mit\nlanguage: [es]\n---\n# Demo\n",
    "empty.txt": b"",
    "sub/año b+c.txt": b"inline\n",
    "sub/small.bin": b"by pattern",
    "sub/deep/large.vec": b"\0" + random.Random(1).randbytes(3_000_000),
}
for name, content in files.items():
    Path("src", name).parent.mkdir(parents=True, exist_ok=True)
    Path("src", name).write_bytes(content)

hf("upload", repo, "src", ".", "--private")
first = api.repo_info(repo)
assert first.private
hf("upload", repo, "src", ".")
test.assertEqual(api.repo_info(repo).sha, first.sha, "the same files made a second commit")

api.create_tag(repo, tag="v1", tag_message="annotated")
api.create_branch(repo, branch="releases/v1", revision="v1")
refused(409, api.create_tag, repo, tag="v1")
refused(409, api.create_branch, repo, branch="releases/v1")
refused(409, api.create_repo, repo)
test.assertNotEqual(api.list_repo_refs(repo).tags[0].target_commit, first.sha)

api.delete_folder("sub/deep", repo)
refused(412, api.delete_file, "empty.txt", repo, parent_commit=first.sha)
refused(404, api.delete_file, "absent", repo)
refused(403, api.delete_file, "empty.txt", repo, token="hf_read")
refused(401, api.repo_info, repo, token=False)
refused(404, api.repo_info, repo, repo_type="dataset")
with test.assertRaisesRegex(ValueError, "license"):
    api.upload_file(path_or_fileobj=b"---\nlicense: MIT\n---\n", path_in_repo="README.md", repo_id=repo)

hf("download", repo, "--revision", "v1", "--local-dir", "copy")
for name, content in files.items():
    assert Path("copy", name).read_bytes() == content, name
test.assertIn("sub/deep/large.vec filter=lfs", Path("copy/.gitattributes").read_text())
hf("download", repo, "--revision", "releases/v1")
hf("cache", "verify", repo, "--revision", "releases/v1", "--fail-on-missing-files")

test.assertEqual([f.path for f in api.get_paths_info(repo, ["sub/small.bin", "absent"])], ["sub/small.bin"])
with test.assertRaises(errors.EntryNotFoundError):
    api.hf_hub_download(repo, "sub/deep/large.vec")
with test.assertRaises(errors.RevisionNotFoundError):
    api.hf_hub_download(repo, "README.md", revision="v9")
with test.assertRaises(errors.RepositoryNotFoundError):
    api.hf_hub_download("acme/absent", "README.md")

stored = {f.size: f for f in api.list_lfs_files(repo)}
test.assertEqual(set(stored), {len(files["sub/small.bin"]), len(files["sub/deep/large.vec"])})
api.permanently_delete_lfs_files(repo, [stored[len(files["sub/small.bin"])]], rewrite_history=False)
test.assertEqual([f.size for f in api.list_lfs_files(repo)], [len(files["sub/deep/large.vec"])])
