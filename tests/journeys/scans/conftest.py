from tests.monitor.conftest import store  # noqa: F401
from tests.monitor.scans.conftest import fetchers, harness  # noqa: F401
from tests.support.command import seepage  # noqa: F401
from tests.support.databases import database  # noqa: F401
