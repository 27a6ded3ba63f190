"""A child for tests, which runs each request as Python, in a thread of its own."""

from functools import partial
from threading import Thread

from gradepanel.children.fork_server import serve_forks


def main(parent, handover=None):
    if handover:
        parent = serve_forks(parent, handover)
    names = {"parent": parent}
    while True:
        request = parent.receive()
        replies = {
            "answer": partial(parent.reply, request),
            "report": partial(parent.reply, request, is_progress=True),
        }
        script = f"import os, resource, signal, threading, time\n{request.body.decode()}"
        Thread(target=exec, args=(script, names | {"shared": names} | replies)).start()
