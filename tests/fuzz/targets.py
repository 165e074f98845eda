from tests.fuzz.comparisons import forms, invoices, orders, pdfs
from tests.fuzz.rpc import rpc
from tests.fuzz.uploads import uploads

TARGETS = {target.__name__: target for target in (orders, pdfs, rpc, uploads, forms, invoices)}
