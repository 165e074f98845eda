"""A real S3-compatible server, SeaweedFS, on loopback."""

import itertools
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.servers import until

WEED = Path(sys.prefix, "seaweedfs", "bin", "weed")
BUCKET = "tympan"
PARTS = ("master", "volume", "filer", "s3")
PORTS = [f"{part}.{port}" for part in PARTS for port in ("port", "port.grpc")]


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


class S3:
    """Running once it is made. It keeps its ports and objects across `stop` and `start`."""

    def __init__(self, folder):
        assert WEED.exists(), f"{WEED} is missing: scripts/test --all installs it"
        self.folder, self.process, self._storage = folder, None, None
        self._ports = dict(zip(PORTS, free_ports(len(PORTS)), strict=True))
        self._prefixes = itertools.count()
        self.port = self._ports["s3.port"]
        self.endpoint = f"http://127.0.0.1:{self.port}"
        key_id, secret = secrets.token_hex(10), secrets.token_hex(20)
        self.environment = {
            "AWS_ACCESS_KEY_ID": key_id,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_ENDPOINT_URL": self.endpoint,
            # Whatever a test takes away, the library must not turn to this machine's own account.
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }
        identity = {
            "name": "tympan",
            "credentials": [{"accessKey": key_id, "secretKey": secret}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.client = botocore.session.get_session().create_client(
            "s3",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=key_id,
            aws_secret_access_key=secret,
            config=Config(
                retries={"total_max_attempts": 1},
                read_timeout=30,
                proxies={},
                defaults_mode="legacy",
            ),
        )
        try:
            self._start_storage()
            self.start()
        except BaseException:
            self.close()
            raise

    def new_url(self):
        """An empty store. The URL names the endpoint, so it can lead nowhere else."""
        return f"s3://{BUCKET}/store-{next(self._prefixes)}?endpoint={self.endpoint}"

    def key(self, url, name):
        """The arguments by which `client` names an object of that store."""
        return {"Bucket": BUCKET, "Key": f"{urlsplit(url).path[1:]}/{name}"}

    def objects(self, url):
        """Name and content of each."""
        prefix = self.key(url, "")["Key"]
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        names = [each["Key"][len(prefix) :] for page in pages for each in page.get("Contents", ())]
        return {
            name: self.client.get_object(**self.key(url, name))["Body"].read() for name in names
        }

    def start(self):
        ports = self._ports
        flags = {
            "filer": f"127.0.0.1:{ports['filer.port']}.{ports['filer.port.grpc']}",
            "config": "s3.json",
            "localSocket": "s3.sock",
            "port": self.port,
            "port.grpc": ports["s3.port.grpc"],
            "port.iceberg": 0,
        }
        self.process = self._weed("s3", flags)
        until(self._serves, 90)

    def stop(self):
        """Only the S3 door goes, as the storage behind it takes 15 s to start."""
        self.process.kill()
        self.process.wait(30)

    def freeze(self):
        """Connections are still accepted, and none is answered."""
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def close(self):
        self.client.close()
        for process in filter(None, (self.process, self._storage)):
            process.kill()
            process.wait(30)
        for part in PARTS:  # No flag puts these elsewhere.
            port = self._ports[f"{part}.port.grpc"]
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def _start_storage(self):
        flags = {
            **{name: port for name, port in self._ports.items() if not name.startswith("s3.")},
            "dir": ".",
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "filer": "true",
            "filer.localSocket": "filer.sock",
        }
        self._storage = self._weed("server", flags)

    def _weed(self, command, flags):
        flags = {"ip.bind": "127.0.0.1", **flags}
        with (self.folder / "weed.log").open("a") as log:
            return subprocess.Popen(
                [WEED, command, *(f"-{name}={value}" for name, value in flags.items())],
                cwd=self.folder,
                env={"HOME": str(self.folder), "TMPDIR": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _serves(self):
        for process in (self.process, self._storage):
            assert process.poll() is None, (self.folder / "weed.log").read_text()[-3000:]
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            for _ in range(2):  # A new master takes one write, and no more until it has warmed up.
                ready = {"Bucket": BUCKET, "Key": f"ready-{secrets.token_hex(4)}"}
                self.client.put_object(**ready, Body=bytes(4096))
            return self.client.get_object(**ready)["Body"].read() == bytes(4096)
        except (OSError, BotoCoreError, ClientError):
            return False
