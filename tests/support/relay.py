"""Stands between a worker and its daemon, as a faulty network or a TLS proxy. It ends when its input does.

usage: relay.py PORT_FILE DAEMON_PORT stall|cut TEXT    spoils each request that holds TEXT
       relay.py PORT_FILE DAEMON_PORT tls PEM_FILE
       relay.py PORT_FILE 0 greet TEXT                  sends a line, and then nothing
"""

import socket
import ssl
import sys
import threading
from contextlib import suppress
from pathlib import Path

port_file, daemon_port, mode, text = sys.argv[1:]


def pump(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            if mode != "tls" and text.encode() in data:
                if mode == "stall":
                    threading.Event().wait()
                break
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def relay(client: socket.socket) -> None:
    with suppress(OSError):
        if mode == "greet":
            client.sendall(f"{text}\r\n".encode())
            threading.Event().wait()
        if mode == "tls":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(text)
            client = context.wrap_socket(client, server_side=True)
        daemon = socket.create_connection(("127.0.0.1", int(daemon_port)))
        threading.Thread(target=pump, args=(daemon, client), daemon=True).start()
        pump(client, daemon)


def serve(listener: socket.socket) -> None:
    while True:
        threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()


server = socket.create_server(("127.0.0.1", 0))
threading.Thread(target=serve, args=(server,), daemon=True).start()
Path(port_file).write_text(str(server.getsockname()[1]))
sys.stdin.read()
