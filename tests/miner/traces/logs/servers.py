"""A real nginx, Apache or Caddy in front of a test wiki, each logging in its own usual format."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple

from tests.conftest import not_quick, unavailable

NGINX = """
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
            proxy_pass {behind};
            proxy_cache pages;
            proxy_cache_valid 200 302 1h;
            proxy_ignore_headers Cache-Control Expires Vary;
        }}
    }}
}}
"""
# The format is Debian's vhost_combined.
APACHE = r"""
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule proxy_module /usr/lib/apache2/modules/mod_proxy.so
LoadModule proxy_http_module /usr/lib/apache2/modules/mod_proxy_http.so
ServerRoot {folder}
DefaultRuntimeDir {folder}
ServerName 127.0.0.1
User nobody
Group nogroup
PidFile apache.pid
ErrorLog error.log
Listen 127.0.0.1:{port}
CustomLog access.log "%v:%p %h %l %u %t \"%r\" %>s %O \"%{{Referer}}i\" \"%{{User-Agent}}i\""
ProxyPass / {behind}/ nocanon
ProxyPassReverse / {behind}/
"""
CADDY = """
{{
    admin off
    auto_https off
}}
http://127.0.0.1:{port} {{
    bind 127.0.0.1
    log {{
        output file {folder}/access.log
    }}
    reverse_proxy {behind}
}}
"""


class Program(NamedTuple):
    package: str
    config: str
    arguments: str


PROGRAMS = {
    "nginx": Program("nginx-light", NGINX, "-p {folder} -c server.conf -e error.log"),
    "apache2": Program("apache2-bin", APACHE, "-f {folder}/server.conf -X"),
    "caddy": Program("caddy", CADDY, "run --adapter caddyfile --config {folder}/server.conf"),
}


@contextmanager
def server_before(behind, name, folder):
    """Yields its address. The log is access.log in the folder. Only nginx knows the wiki's short addresses."""
    not_quick()
    program, path = PROGRAMS[name], shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if not path:
        unavailable(f"{name} is not installed: apt-get install {program.package}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder.mkdir()
    (folder / "server.conf").write_text(program.config.format(port=port, behind=behind, folder=folder))
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
    with (folder / "error.log").open("ab") as errors:
        arguments = [word.format(folder=folder) for word in program.arguments.split()]
        server = subprocess.Popen([path, *arguments], stderr=errors, env=homes, start_new_session=True)
    try:
        while not _listens(port):
            assert server.poll() is None, (folder / "error.log").read_text()
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def _listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))
