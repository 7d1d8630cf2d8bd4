"""An OpenID provider that signs anyone in at once, and gives the email address only at its userinfo endpoint."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@contextmanager
def provider_with(userinfo):
    """Yields the issuer. Its ID tokens are about the subject `someone`."""
    key, asked = RSAKey.generate_key(auto_kid=True), {}

    def token():
        now = int(time.time())
        claims = {
            "iss": issuer,
            "sub": "someone",
            "aud": "studio",
            "nonce": asked["nonce"],
            "iat": now,
            "exp": now + 99,
        }
        id_token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
        return {"access_token": "access", "token_type": "Bearer", "id_token": id_token}

    def metadata():
        endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "userinfo")}
        return {"issuer": issuer, "jwks_uri": f"{issuer}/keys", **endpoints}

    pages = {"/.well-known/openid-configuration": metadata, "/token": token, "/userinfo": lambda: userinfo}
    pages["/keys"] = lambda: {"keys": [key.as_dict(private=False)]}

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            self.rfile.read(int(self.headers.get("content-length", 0)))
            if address.path == "/authorization":
                asked.update(parse_qsl(address.query))
                self.send_response(302)
                self.send_header(
                    "location", f"{asked['redirect_uri']}?{urlencode({'code': 1, 'state': asked['state']})}"
                )
                return self.end_headers()
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(json.dumps(pages.get(address.path, dict)()).encode())

        do_POST = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield issuer
        server.shutdown()
