from matrix import Codex, Model, control, probe, reply, unsupported

DELTAS = 1500  # rows are written in batches, and a few hundred can stay unwritten
COUNT_ROWS = """
import glob, os, sqlite3
found = []
for path in glob.glob(os.environ["CODEX_HOME"] + "/*.sqlite"):
    database = sqlite3.connect(path)
    if database.execute("select 1 from sqlite_master where name = 'logs'").fetchone():
        found.append(database.execute("select coalesce(max(id), 0) from logs").fetchone()[0])
print(sum(found) if found else "")
"""


@probe(
    kind="bug",
    upstream=["openai/codex#28224", "openai/codex#29814"],
    keywords="heavy disk writes, SSD wear, logs_2.sqlite grows, TRACE logging",
    fails_on="0.140.0",
    slow=True,
    explained={
        "0.107.0": "Here app-server logs no row at all, so there is nothing to judge.",
    },
)
def test_logs_skip_streamed_deltas(codex: Codex, model: Model) -> None:
    """With the default log level, app-server does not add a row to its log database for each piece of an answer that
    is streamed over HTTP.
    """
    counter = codex.outside.unrecorded.write("count.py", COUNT_ROWS)

    def rows_after_an_answer_of(words: int) -> int:
        server = codex.app_server()
        model.script(reply.say("word " * words))
        server.start_thread().turn("go")
        codex.settle()
        server.stop()
        counted = codex.spawn(["python3", "-I", "-S", counter]).check().stdout.strip()
        if not counted:
            unsupported("it keeps no log database")
        control(len(server.notifications("item/agentMessage/delta")) >= words / 2, "the answer arrives in pieces")
        return int(counted)

    first = rows_after_an_answer_of(2)
    both = rows_after_an_answer_of(DELTAS)
    if not both:
        unsupported("app-server writes nothing to the log database")
    grew_with_the_answer = both - 2 * first > DELTAS / 2

    assert not grew_with_the_answer, "it logged about a row for each piece of the answer, or more"
