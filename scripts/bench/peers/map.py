"""Maps a folder with grimp or aider, and prints the CPU that took and grimp's imports."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

tool, folder = sys.argv[1], Path(sys.argv[2])
imports = {}

if tool == "grimp":
    loading = time.process_time()
    import grimp

    sys.path.insert(0, str(folder.parent))
    start = time.process_time()
    graph = grimp.build_graph(folder.name, cache_dir=None)
    end = time.process_time()

    def locate(module):
        path = "/".join(module.split(".")[1:])
        return f"{path}/__init__.py".lstrip("/") if (folder / path).is_dir() else f"{path}.py"

    for module in graph.modules:
        imports[locate(module)] = [locate(each) for each in graph.find_modules_directly_imported_by(module)]
else:
    from aider.io import InputOutput  # Its terminal, which is no part of its map.

    loading = time.process_time()
    import networkx  # The map would load these two later.
    import scipy.sparse
    from aider.repomap import RepoMap

    class Counter:
        """In place of a model's tokenizer, which would be downloaded."""

        def token_count(self, text):
            return len(text) // 4

    with tempfile.TemporaryDirectory() as cache:
        RepoMap.TAGS_CACHE_DIR = os.path.join(cache, "tags")
        files = [str(path) for path in folder.rglob("*") if path.suffix in (".py", ".ts", ".js")]
        start = time.process_time()
        mapper = RepoMap(map_tokens=3000, root=str(folder), main_model=Counter(), io=InputOutput(pretty=False))
        assert mapper.get_repo_map([], files)
        end = time.process_time()

print("\n" + json.dumps({"cpu": (end - loading) * 1000, "loaded": (end - start) * 1000, "imports": imports}))
