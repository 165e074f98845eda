import click

from .connect import DEFAULT_SERVER, on_server, server_flag


@click.group("webhook")
def command() -> None:
    """Webhooks, by which a running server tells your program that a job has ended."""


@command.command()
@click.option("--replace", is_flag=True, help="Make a new secret first")
@server_flag(DEFAULT_SERVER)
def secret(server: str, replace: bool) -> None:
    """Print the secret that your webhooks are signed with."""
    if replace:
        click.echo(on_server(server, lambda client: client.replace_webhook_secret()))
    else:
        click.echo(on_server(server, lambda client: client.webhook_secret()))
