"""A real nginx in front of a test wiki, logging as it does out of the box."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from os import environ

from tests.conftest import unavailable

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    proxy_cache_path pages keys_zone=pages:1m;
    server {{
        listen 127.0.0.1:{port};
        rewrite ^/wiki/(.*)$ /index.php?title=$1;
        location / {{
            proxy_pass {wiki};
            proxy_cache pages;
            proxy_cache_valid 200 302 1h;
            proxy_ignore_headers Cache-Control Expires Vary;
        }}
    }}
}}
"""


@contextmanager
def nginx_before(mediawiki, folder):
    """Yields its address. The log is access.log in the folder."""
    program = shutil.which("nginx", path=environ["PATH"] + ":/usr/sbin")
    if not program:
        unavailable("nginx is not installed: apt-get install nginx-light")
    mediawiki.configure("$wgArticlePath = '/wiki/$1';")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, wiki=mediawiki.url))
    server = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
    try:
        while not (folder / "nginx.pid").exists():  # written once it listens
            assert server.poll() is None, (folder / "error.log").read_text()
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()
