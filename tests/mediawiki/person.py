"""Someone who uses the wiki. Their requests go past the proxy: they are not counted and never made to fail."""

from typing import Any

import requests

from tests.mediawiki.install import PASSWORD


class Person:
    def __init__(self, api_url: str, wiki: str, name: str | None) -> None:
        """With no name, an anonymous visitor."""
        self._api_url = api_url
        self._session = requests.Session()
        self._session.headers["x-wiki"] = wiki
        if name:
            token = self.api("query", meta="tokens", type="login")["query"]["tokens"]["logintoken"]
            reply = self.api("clientlogin", username=name, password=PASSWORD, logintoken=token, loginreturnurl=api_url)
            assert reply["clientlogin"]["status"] == "PASS", reply
        self._token: str | None = None

    @property
    def cookies(self) -> dict[str, str]:
        return {cookie.name: cookie.value or "" for cookie in self._session.cookies}

    def api(self, action: str, **params: object) -> Any:
        data = {"action": action, "format": "json", "formatversion": 2, **params}
        reply = self._session.post(self._api_url, data=data).json()
        assert "error" not in reply, reply["error"]
        return reply

    def act(self, action: str, **params: object) -> Any:
        """Any request that needs an edit token."""
        self._token = self._token or self.api("query", meta="tokens")["query"]["tokens"]["csrftoken"]
        return self.api(action, token=self._token, **params)[action]

    def edit(self, title: str, text: str, summary: str = "") -> None:
        reply = self.act("edit", title=title, text=text, summary=summary)
        assert reply["result"] == "Success", reply

    def append(self, title: str, text: str) -> None:
        self.act("edit", title=title, appendtext=text)

    def move(self, title: str, to: str, *, redirect: bool = True) -> None:
        """The talk page moves too. Only an admin can leave no redirect."""
        self.act("move", to=to, movetalk=1, noredirect=None if redirect else 1, **{"from": title})

    def upload_import(self, xml: bytes) -> None:
        """As Special:Import does, with an entry in the log."""
        token = self.api("query", meta="tokens")["query"]["tokens"]["csrftoken"]
        data = {"action": "import", "format": "json", "interwikiprefix": "other", "token": token}
        reply = self._session.post(self._api_url, data=data, files={"xml": ("pages.xml", xml)}).json()
        assert "import" in reply, reply

    def delete(self, title: str) -> None:
        self.act("delete", title=title)

    def protect(self, title: str, right: str = "edit") -> None:
        """For a page that doesn't exist, the right is `create`."""
        self.act("protect", title=title, protections=f"{right}=sysop")

    def block(self, user: str, **params: object) -> None:
        self.act("block", user=user, reason="Malfunctioning", **params)

    def unblock(self, user: str) -> None:
        self.act("unblock", user=user)
