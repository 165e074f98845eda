"""A self-signed certificate for this machine."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Certificate:
    def __init__(self, folder, passphrase=None):
        folder.mkdir(exist_ok=True)
        self.cert, self.key = folder / "cert.pem", folder / "key.pem"
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name.from_rfc4514_string("CN=localhost")
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        day = timedelta(days=1)
        draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        draft = draft.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        self.cert.write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(PEM))
        lock = serialization.NoEncryption()
        if passphrase:
            lock = serialization.BestAvailableEncryption(passphrase)
        self.key.write_bytes(key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock))

    def trust(self):
        return ssl.create_default_context(cafile=self.cert)

    def trust_over_tls_1_2(self):
        """For the WebSocket client, which reads in one thread while it writes in another.

        Under TLS 1.3, where the server sends session tickets just as that client writes its
        request, about one connection in a thousand hangs.
        """
        context = self.trust()
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        return context
