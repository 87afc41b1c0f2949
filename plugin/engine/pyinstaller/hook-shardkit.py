"""PyInstaller cannot see what `shardkit` imports lazily, or the data files that it reads."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules("shardkit", filter=lambda name: "pyinstaller" not in name)
datas = collect_data_files("shardkit.assets")
