BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE chats (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	channel TEXT NOT NULL,
	external_id BIGINT NOT NULL,
	url TEXT,
	allowed BOOLEAN NOT NULL,
	held_until DATETIME,
	failing_since DATETIME,
	retry_at DATETIME
);
INSERT INTO "chats" VALUES(1,'telegram',1001,NULL,1,NULL,NULL,NULL);
INSERT INTO "chats" VALUES(2,'telegram',-5000,NULL,1,NULL,NULL,NULL);
INSERT INTO "chats" VALUES(3,'telegram',1002,NULL,1,NULL,'2026-03-11 10:05:00.000000','2026-03-11 10:05:00.827702');
CREATE TABLE facts (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('clock','2026-03-10T18:00:00+00:00');
CREATE TABLE inbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	"key" TEXT NOT NULL,
	chat_id INTEGER NOT NULL,
	user_id BIGINT NOT NULL,
	sent_at DATETIME NOT NULL,
	text TEXT NOT NULL,
	message_id BIGINT,
	details JSON NOT NULL,
	attempts INTEGER NOT NULL,
	handled_at DATETIME,
	reply TEXT,
	trace JSON NOT NULL,
	untrusted BOOLEAN NOT NULL,
	draft JSON,
	offers JSON NOT NULL,
	undoes INTEGER,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "inbox" VALUES(1,'telegram 1001 500 1',1,1001,'2026-03-10 18:00:00.000000','/timezone America/New_York',1,'{}',1,'2026-03-10 18:00:00.000000','⚙️ Time zone: America/New_York, where it is 14:00','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(2,'telegram 1001 501 3',1,1001,'2026-03-10 18:00:00.000000','antibiotic every 8 hours for 2 days',3,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: antibiotic
🔁 every 8 hours, 6 times
🗓 Tue, Mar 10, 2026 at 22:00
🗓 Wed, Mar 11, 2026 at 06:00
🗓 Wed, Mar 11, 2026 at 14:00
6 in all, ending Thu, Mar 12, 2026 at 14:00','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(3,'telegram 1001 502 5',1,1001,'2026-03-10 18:00:00.000000','add milk to my shopping list',5,'{}',1,'2026-03-10 18:00:00.000000','📝 Note saved: shopping
milk','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(4,'telegram -5000 503 1',2,1002,'2026-03-10 18:00:00.000000','/remind bins on Thursday at 8pm',1,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: bins
🗓 Thu, Mar 12, 2026 at 20:00

I assumed the time zone America/New_York. To change it: /timezone Tokyo','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(5,'telegram 1002 504 1',3,1002,'2026-03-10 18:00:00.000000','pills every day at 9pm',1,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: pills
🔁 every day at 21:00
🗓 Tue, Mar 10, 2026 at 21:00
🗓 Wed, Mar 11, 2026 at 21:00
🗓 Thu, Mar 12, 2026 at 21:00

I assumed the time zone America/New_York. To change it: /timezone Tokyo','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(6,'telegram 1002 505 3',3,1002,'2026-03-10 18:00:00.000000','skip the next pills',3,'{}',1,'2026-03-10 18:00:00.000000','pills
The one due Tue, Mar 10, 2026 at 21:00:
⏭ Skipped
Next: Wed, Mar 11, 2026 at 21:00','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(7,'telegram 1001 506 1',1,1001,'2026-03-11 02:00:00.000000','/done 1.2',NULL,'{"press": "1", "pressed_on": 7}',1,'2026-03-11 02:00:00.000000',NULL,'[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(8,'telegram 1002 507 5',3,1002,'2026-03-11 02:00:00.000000','call Mum tomorrow at 6:05am',5,'{}',1,'2026-03-11 02:00:00.000000','✅ Reminder set: call Mum
🗓 Wed, Mar 11, 2026 at 06:05

I assumed the time zone America/New_York. To change it: /timezone Tokyo','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(9,'telegram 1001 508 9',1,1001,'2026-03-11 10:00:00.000000','dentist on Friday at 10am, warn me an hour before',9,'{}',1,'2026-03-11 10:00:00.000000','✅ Reminder set: dentist
🗓 Fri, Mar 13, 2026 at 10:00
🔔 Warning 1 hour before','[]',0,NULL,'[]',NULL);
INSERT INTO "inbox" VALUES(10,'telegram 1001 509 11',1,1001,'2026-03-11 10:00:00.000000','pay the rent on 4/5',11,'{}',1,'2026-03-11 10:00:00.000000','That can be read in more than one way. Which do you mean?','[]',0,'{"text": "pay the rent on 4/5", "task": "Reminder", "origin": {}}','[{"label": "Sun, Apr 5, 2026 at 09:00", "changes": [{"table": "reminders", "row_id": null, "reminder_id": null, "before": null, "after": {"uid": "dffcb3a7a1f444edb8807eb475273938", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-11T10:00:00+00:00", "text": "pay the rent", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-04-05T09:00:00", "timezone": "America/New_York", "follows_user": true, "rule": null, "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-11T10:00:00+00:00", "warned_through": "2026-03-11T10:00:00+00:00"}}], "by_word": true}, {"label": "Mon, May 4, 2026 at 09:00", "changes": [{"table": "reminders", "row_id": null, "reminder_id": null, "before": null, "after": {"uid": "435200a683d24cb6bb7f1437016798c9", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-11T10:00:00+00:00", "text": "pay the rent", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-05-04T09:00:00", "timezone": "America/New_York", "follows_user": true, "rule": null, "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-11T10:00:00+00:00", "warned_through": "2026-03-11T10:00:00+00:00"}}], "by_word": true}]',NULL);
CREATE TABLE journal (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	turn_id INTEGER,
	at DATETIME NOT NULL,
	table_name TEXT NOT NULL,
	row_id BIGINT NOT NULL,
	reminder_id INTEGER,
	"before" JSON,
	"after" JSON,
	FOREIGN KEY(turn_id) REFERENCES inbox (id) ON DELETE CASCADE
);
INSERT INTO "journal" VALUES(1,1,'2026-03-10 18:00:00.000000','users',1001,NULL,'{"zone": null}','{"zone": "America/New_York"}');
INSERT INTO "journal" VALUES(2,2,'2026-03-10 18:00:00.000000','reminders',1,1,NULL,'{"uid": "d16f1140e5714afd85746214d4cc18a9", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "antibiotic", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T02:00:00+00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=HOURLY;INTERVAL=8;COUNT=6", "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(3,3,'2026-03-10 18:00:00.000000','notes',1,NULL,NULL,'{"chat_id": 1, "path": "/notes/shopping.md", "text": "milk\n"}');
INSERT INTO "journal" VALUES(4,4,'2026-03-10 18:00:00.000000','reminders',2,2,NULL,'{"uid": "e8a4a855f04441eab2c66a475a21899b", "user_id": 1002, "chat_id": 2, "created_at": "2026-03-10T18:00:00+00:00", "text": "bins", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-12T20:00:00", "timezone": "America/New_York", "follows_user": false, "rule": null, "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(5,5,'2026-03-10 18:00:00.000000','reminders',3,3,NULL,'{"uid": "312c544a5d0945b281b354dd27152380", "user_id": 1002, "chat_id": 3, "created_at": "2026-03-10T18:00:00+00:00", "text": "pills", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T21:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(6,6,'2026-03-10 18:00:00.000000','occurrences',1,3,NULL,'{"reminder_id": 3, "due_at": "2026-03-11T01:00:00+00:00", "state": "skipped", "ring_at": null, "number": null, "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-10T18:00:00+00:00", "answered_by": 1002, "cause": null}');
INSERT INTO "journal" VALUES(7,6,'2026-03-10 18:00:00.000000','reminders',3,3,'{"exceptions": []}','{"exceptions": ["2026-03-11T01:00:00+00:00"]}');
INSERT INTO "journal" VALUES(8,7,'2026-03-11 02:00:00.000000','occurrences',2,1,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T02:00:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(9,8,'2026-03-11 02:00:00.000000','reminders',4,4,NULL,'{"uid": "3bd87a7397b84688ba42dfdf258e02f5", "user_id": 1002, "chat_id": 3, "created_at": "2026-03-11T02:00:00+00:00", "text": "call Mum", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T06:05:00", "timezone": "America/New_York", "follows_user": true, "rule": null, "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-11T02:00:00+00:00", "warned_through": "2026-03-11T02:00:00+00:00"}');
INSERT INTO "journal" VALUES(10,9,'2026-03-11 10:00:00.000000','reminders',5,5,NULL,'{"uid": "1a49dbc4d20748ec9863bab37b50861d", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-11T10:00:00+00:00", "text": "dentist", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-13T10:00:00", "timezone": "America/New_York", "follows_user": true, "rule": null, "exceptions": [], "counted": 0, "nag_seconds": null, "warnings": [3600], "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-11T10:00:00+00:00", "warned_through": "2026-03-11T10:00:00+00:00"}');
CREATE TABLE notes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	chat_id INTEGER NOT NULL,
	path TEXT NOT NULL,
	text TEXT NOT NULL,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE
);
INSERT INTO "notes" VALUES(1,1,'/notes/shopping.md','milk
');
CREATE TABLE occurrences (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	reminder_id INTEGER NOT NULL,
	due_at DATETIME NOT NULL,
	state TEXT NOT NULL,
	ring_at DATETIME,
	number INTEGER,
	missed INTEGER NOT NULL,
	nags INTEGER NOT NULL,
	sent_at DATETIME,
	message_id BIGINT,
	answered_at DATETIME,
	answered_by BIGINT,
	cause TEXT,
	FOREIGN KEY(reminder_id) REFERENCES reminders (id) ON DELETE CASCADE
);
INSERT INTO "occurrences" VALUES(1,3,'2026-03-11 01:00:00.000000','skipped',NULL,NULL,0,0,NULL,NULL,'2026-03-10 18:00:00.000000',1002,NULL);
INSERT INTO "occurrences" VALUES(2,1,'2026-03-11 02:00:00.000000','done',NULL,1,0,0,'2026-03-11 02:00:00.000000',7,'2026-03-11 02:00:00.000000',1001,NULL);
INSERT INTO "occurrences" VALUES(3,1,'2026-03-11 10:00:00.000000','open',NULL,2,0,0,'2026-03-11 10:00:00.000000',8,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(4,4,'2026-03-11 10:05:00.000000','sending','2026-03-11 10:05:00.000000',NULL,0,0,NULL,NULL,NULL,NULL,'telegram: Bad Gateway');
CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	chat_id INTEGER NOT NULL,
	errand TEXT NOT NULL,
	priority INTEGER NOT NULL,
	payload JSON NOT NULL,
	turn_id INTEGER,
	reminder_id INTEGER,
	occurrence_id INTEGER,
	not_before DATETIME,
	parts_sent INTEGER NOT NULL,
	sent_at DATETIME,
	message_id BIGINT,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE
);
INSERT INTO "outbox" VALUES(1,1,'say',0,'{}',1,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',2);
INSERT INTO "outbox" VALUES(2,1,'say',0,'{}',2,1,NULL,NULL,0,'2026-03-10 18:00:00.000000',4);
INSERT INTO "outbox" VALUES(3,1,'say',0,'{}',3,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',6);
INSERT INTO "outbox" VALUES(4,2,'say',0,'{}',4,2,NULL,NULL,0,'2026-03-10 18:00:00.000000',2);
INSERT INTO "outbox" VALUES(5,3,'say',0,'{}',5,3,NULL,NULL,0,'2026-03-10 18:00:00.000000',2);
INSERT INTO "outbox" VALUES(6,3,'say',0,'{}',6,3,NULL,NULL,0,'2026-03-10 18:00:00.000000',4);
INSERT INTO "outbox" VALUES(7,1,'ring',1,'{"at": "2026-03-11T02:00:00+00:00"}',NULL,1,2,NULL,0,'2026-03-11 02:00:00.000000',7);
INSERT INTO "outbox" VALUES(8,1,'outcome',0,'{"replaces": 7, "briefing": null}',7,1,2,NULL,0,'2026-03-11 02:00:00.000000',7);
INSERT INTO "outbox" VALUES(9,3,'say',0,'{}',8,4,NULL,NULL,0,'2026-03-11 02:00:00.000000',6);
INSERT INTO "outbox" VALUES(10,1,'ring',1,'{"at": "2026-03-11T10:00:00+00:00"}',NULL,1,3,NULL,0,'2026-03-11 10:00:00.000000',8);
INSERT INTO "outbox" VALUES(11,1,'say',0,'{}',9,5,NULL,NULL,0,'2026-03-11 10:00:00.000000',10);
INSERT INTO "outbox" VALUES(12,1,'say',0,'{}',10,NULL,NULL,NULL,0,'2026-03-11 10:00:00.000000',12);
INSERT INTO "outbox" VALUES(13,3,'ring',1,'{"at": "2026-03-11T10:05:00+00:00"}',NULL,4,4,NULL,0,NULL,NULL);
CREATE TABLE reminders (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	uid TEXT NOT NULL,
	user_id BIGINT NOT NULL,
	chat_id INTEGER NOT NULL,
	created_at DATETIME NOT NULL,
	text TEXT NOT NULL,
	kind TEXT NOT NULL,
	note TEXT,
	origin JSON NOT NULL,
	anchor TEXT NOT NULL,
	timezone TEXT NOT NULL,
	follows_user BOOLEAN NOT NULL,
	rule TEXT,
	exceptions JSON NOT NULL,
	counted INTEGER NOT NULL,
	nag_seconds INTEGER,
	warnings JSON NOT NULL,
	paused_by TEXT,
	paused_until DATETIME,
	cancelled_at DATETIME,
	problem TEXT,
	fired_through DATETIME NOT NULL,
	warned_through DATETIME NOT NULL,
	status TEXT NOT NULL,
	due_at DATETIME,
	wake_at DATETIME,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "reminders" VALUES(1,'d16f1140e5714afd85746214d4cc18a9',1001,1,'2026-03-10 18:00:00.000000','antibiotic','plain',NULL,'{}','2026-03-11T02:00:00+00:00','America/New_York',1,'FREQ=HOURLY;INTERVAL=8;COUNT=6','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 10:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-11 18:00:00.000000','2026-03-11 18:00:00.000000');
INSERT INTO "reminders" VALUES(2,'e8a4a855f04441eab2c66a475a21899b',1002,2,'2026-03-10 18:00:00.000000','bins','plain',NULL,'{}','2026-03-12T20:00:00','America/New_York',0,NULL,'[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 00:00:00.000000','2026-03-13 00:00:00.000000');
INSERT INTO "reminders" VALUES(3,'312c544a5d0945b281b354dd27152380',1002,3,'2026-03-10 18:00:00.000000','pills','plain',NULL,'{}','2026-03-10T21:00:00','America/New_York',1,'FREQ=DAILY','["2026-03-11T01:00:00+00:00"]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-12 01:00:00.000000','2026-03-12 01:00:00.000000');
INSERT INTO "reminders" VALUES(4,'3bd87a7397b84688ba42dfdf258e02f5',1002,3,'2026-03-11 02:00:00.000000','call Mum','plain',NULL,'{}','2026-03-11T06:05:00','America/New_York',1,NULL,'[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 10:05:00.000000','2026-03-11 02:00:00.000000','active','2026-03-11 10:05:00.000000',NULL);
INSERT INTO "reminders" VALUES(5,'1a49dbc4d20748ec9863bab37b50861d',1001,1,'2026-03-11 10:00:00.000000','dentist','plain',NULL,'{}','2026-03-13T10:00:00','America/New_York',1,NULL,'[]',0,NULL,'[3600]',NULL,NULL,NULL,NULL,'2026-03-11 10:00:00.000000','2026-03-11 10:00:00.000000','active','2026-03-13 14:00:00.000000','2026-03-13 13:00:00.000000');
CREATE TABLE usage (
	day DATE NOT NULL,
	user_id BIGINT NOT NULL,
	calls INTEGER NOT NULL,
	input_tokens INTEGER NOT NULL,
	cached_tokens INTEGER NOT NULL,
	output_tokens INTEGER NOT NULL,
	searches INTEGER NOT NULL,
	PRIMARY KEY (day, user_id)
);
CREATE TABLE users (
	id BIGINT NOT NULL,
	name TEXT NOT NULL,
	allowed BOOLEAN,
	app_language TEXT,
	language TEXT,
	zone TEXT,
	country TEXT,
	hours INTEGER,
	day_times JSON NOT NULL,
	quiet_hours JSON NOT NULL,
	always_nag BOOLEAN NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "users" VALUES(1001,'Ada',NULL,'en',NULL,'America/New_York',NULL,NULL,'{}','[]',0);
INSERT INTO "users" VALUES(1002,'Bo',NULL,'en',NULL,NULL,NULL,NULL,'{}','[]',0);
CREATE UNIQUE INDEX chats_by_address ON chats (external_id, channel);
CREATE INDEX inbox_by_chat ON inbox (chat_id, id);
CREATE UNIQUE INDEX inbox_by_key ON inbox ("key");
CREATE INDEX inbox_by_user ON inbox (user_id, sent_at);
CREATE INDEX inbox_unhandled ON inbox (chat_id, id) WHERE handled_at IS NULL;
CREATE UNIQUE INDEX notes_by_path ON notes (chat_id, path);
CREATE INDEX outbox_by_message ON outbox (chat_id, message_id);
CREATE INDEX outbox_unsent ON outbox (priority, id) WHERE sent_at IS NULL;
CREATE UNIQUE INDEX reminders_by_chat ON reminders (chat_id, uid);
CREATE INDEX reminders_by_user ON reminders (user_id);
CREATE INDEX reminders_by_wake ON reminders (wake_at);
CREATE INDEX journal_by_reminder ON journal (reminder_id);
CREATE INDEX journal_by_turn ON journal (turn_id);
CREATE INDEX occurrences_by_state ON occurrences (reminder_id, state);
CREATE INDEX occurrences_by_time ON occurrences (reminder_id, due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chats',3);
INSERT INTO "sqlite_sequence" VALUES('inbox',10);
INSERT INTO "sqlite_sequence" VALUES('journal',10);
INSERT INTO "sqlite_sequence" VALUES('outbox',13);
INSERT INTO "sqlite_sequence" VALUES('reminders',5);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
INSERT INTO "sqlite_sequence" VALUES('occurrences',4);
COMMIT;
