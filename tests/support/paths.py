from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests" / "release" / "stored"
NOTES_SERVER = str(Path(__file__).with_name("notes_server.py"))
