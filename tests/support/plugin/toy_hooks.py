import click

from scenewright import hookimpl

events = []


@hookimpl
def commands():
    return [click.Command("wave", callback=lambda: click.echo("Hello from a plugin"))]


@hookimpl
def run_started():
    events.append("run started")


@hookimpl
def step_started(name):
    events.append(f"{name} started")


@hookimpl
def clip_captioned(script):
    events.append(f"{script.id} captioned")


@hookimpl
def clip_failed(clip):
    events.append(f"{clip.id} failed")


@hookimpl
def step_finished(name):
    events.append(f"{name} finished")


@hookimpl
def run_finished(summary):
    events.append(f"run {summary['status']}")
