BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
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
INSERT INTO "chats" VALUES(2,'telegram',1002,NULL,1,NULL,NULL,NULL);
CREATE TABLE credentials (
	user_id BIGINT NOT NULL,
	kind TEXT NOT NULL,
	digest TEXT NOT NULL,
	PRIMARY KEY (user_id, kind),
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "credentials" VALUES(1001,'token','5ad9e1693e0ebbbe3dd2d18243aa52c2e1dfa352e18fb6e0b2f1752e0dfbfdc7');
INSERT INTO "credentials" VALUES(1001,'feed','f7f2178afddd552ccf7999e88090771f211230f6f4ef43fd5c6cacaa97f1688c');
CREATE TABLE facts (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('created','2027-01-02T10:24:54.304398+00:00');
INSERT INTO "facts" VALUES('bot name','reminderd_bot');
INSERT INTO "facts" VALUES('clock','2026-03-10T18:00:00+00:00');
INSERT INTO "facts" VALUES('zone data','5f10e4d47c2bacea');
CREATE TABLE holds (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	chat_id INTEGER NOT NULL,
	user_id BIGINT NOT NULL,
	until DATETIME NOT NULL,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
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
	undoes INTEGER, question JSON,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "inbox" VALUES(1,'telegram 1001 500 1',1,1001,'2026-03-10 18:00:00.000000','/timezone America/New_York',1,'{}',1,'2026-03-10 18:00:00.000000','⚙️ Time zone: America/New_York, where it is 14:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(2,'telegram 1001 501 3',1,1001,'2026-03-10 18:00:00.000000','/care ask',3,'{}',1,'2026-03-10 18:00:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(3,'telegram 1002 502 1',2,1002,'2026-03-10 18:00:00.000000','/start 2Tym6M_16LfPQIpTi0Apf2R2UARafSd0',1,'{}',1,'2026-03-10 18:00:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(4,'telegram 1002 503 1',2,1002,'2026-03-10 18:00:00.000000','/care accept 1',NULL,'{"press": "1", "pressed_on": 2}',1,'2026-03-10 18:00:00.000000','🤝 You look after Ada.
Try: remind Ada to take the pills every day at 8pm
/care lists your links, and ends them.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(5,'telegram 1001 504 6',1,1001,'2026-03-10 18:00:00.000000','prednisolone daily at 8am: 40mg for 2 days, then 30mg for 3 days, then 20mg for 3 days',6,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: prednisolone
🔁 every day at 08:00
• Wed, Mar 11 to Thu, Mar 12: 40mg
• Fri, Mar 13 to Sun, Mar 15: 30mg
• Mon, Mar 16 to Wed, Mar 18: 20mg
🗓 Wed, Mar 11 at 08:00
8 in all, ending Wed, Mar 18 at 08:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(6,'telegram 1001 505 8',1,1001,'2026-03-10 18:00:00.000000','sertraline 50mg every day at 7:30am',8,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: sertraline 50mg
🔁 every day at 07:30
🗓 Wed, Mar 11 at 07:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(7,'telegram 1001 506 10',1,1001,'2026-03-10 18:00:00.000000','estradiol daily at 9pm, 3 weeks on 1 week off, I''m on day 18',10,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: estradiol
🔁 every day at 21:00, with breaks
• Tue, Mar 10 to Fri, Mar 13: every day at 21:00
• Sat, Mar 14 to Fri, Mar 20: break
• Sat, Mar 21 to Fri, Apr 10: every day at 21:00
• Sat, Apr 11 to Fri, Apr 17: break
…and round again
🗓 Tue, Mar 10 at 21:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(8,'telegram 1001 507 12',1,1001,'2026-03-10 18:00:00.000000','amoxicillin 5 ml every day at 7am and 7pm for 4 days',12,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: amoxicillin 5 ml
🔁 every day at 07:00 and 19:00, 8 times
🗓 Tue, Mar 10 at 19:00
8 in all, ending Sat, Mar 14 at 07:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(9,'telegram 1001 508 14',1,1001,'2026-03-10 18:00:00.000000','vitamin every day at 12pm',14,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: vitamin
🔁 every day at 12:00
🗓 Wed, Mar 11 at 12:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(10,'telegram 1001 509 16',1,1001,'2026-03-10 18:00:00.000000','iron every day at 1pm',16,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: iron
🔁 every day at 13:00
🗓 Wed, Mar 11 at 13:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(11,'telegram 1001 510 18',1,1001,'2026-03-10 18:00:00.000000','gym every Monday at 6pm',18,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: gym
🔁 every Monday at 18:00
🗓 Mon, Mar 16 at 18:00
🗓 Mon, Mar 23 at 18:00
🗓 Mon, Mar 30 at 18:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(12,'telegram 1001 511 20',1,1001,'2026-03-10 18:00:00.000000','insulin every day at 8pm, tell Bo if I miss it',20,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: insulin
🔁 every day at 20:00
🗓 Tue, Mar 10 at 20:00
🤝 I will tell Bo if it has no answer after 1 hour.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(13,'telegram 1001 512 22',1,1001,'2026-03-10 18:00:00.000000','water the plants 3 days after I last did it',22,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: water the plants
🔁 3 days after each Done
🗓 Fri, Mar 13 at 09:00
🗓 Mon, Mar 16 at 09:00
🗓 Thu, Mar 19 at 09:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(14,'telegram 1001 513 24',1,1001,'2026-03-10 18:00:00.000000','metformin 2 tablets every day at 6:30am',24,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: metformin 2 tablets
🔁 every day at 06:30
🗓 Wed, Mar 11 at 06:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(15,'telegram 1001 514 26',1,1001,'2026-03-10 18:00:00.000000','metformin 1 tablet every day at 6:30pm',26,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: metformin 1 tablet
🔁 every day at 18:30
🗓 Tue, Mar 10 at 18:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(16,'telegram 1001 515 28',1,1001,'2026-03-10 18:00:00.000000','ibuprofen 400mg as needed, at most every 6 hours',28,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: ibuprofen 400mg
💊 As needed. It never rings: tell me when you take it.
Your gap between doses: at least 6 hours','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(17,'telegram 1001 516 30',1,1001,'2026-03-10 18:00:00.000000','ibuprofen max 1200mg a day',30,'{}',1,'2026-03-10 18:00:00.000000','✏️ Changed: ibuprofen 400mg
💊 As needed. It never rings: tell me when you take it.
Your gap between doses: at least 6 hours
Your most in any 24 hours: 1200 mg','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(18,'telegram 1001 517 32',1,1001,'2026-03-10 18:00:00.000000','took ibuprofen at 1pm',32,'{}',1,'2026-03-10 18:00:00.000000','ibuprofen 400mg
✅ Done: Tue, Mar 10 at 13:00
In the last 24 hours: 400 mg. Your most: 1200 mg.
By your own limits, the next is not before 19:00.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(19,'telegram 1001 518 34',1,1001,'2026-03-10 18:00:00.000000','ibuprofen 200mg every day at 10pm',34,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: ibuprofen 200mg
🔁 every day at 22:00
🗓 Tue, Mar 10 at 22:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(20,'telegram 1001 519 36',1,1001,'2026-03-10 18:00:00.000000','bins every Tuesday and Wednesday at 5pm',36,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: bins
🔁 every Tue and Wed at 17:00
🗓 Tue, Mar 10 at 17:00
🗓 Wed, Mar 11 at 17:00
🗓 Tue, Mar 17 at 17:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(21,'telegram 1001 520 38',1,1001,'2026-03-10 18:00:00.000000','dentist on March 20 at 3pm',38,'{}',1,'2026-03-10 18:00:00.000000','✅ Reminder set: dentist
🗓 Fri, Mar 20 at 15:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(22,'telegram 1002 521 4',2,1002,'2026-03-10 18:00:00.000000','remind Ada to take her drops every day at 9am',4,'{}',1,'2026-03-10 18:00:00.000000','👤 Ada, on America/New_York time
✅ Reminder set: take her drops
🔁 every day at 09:00
🗓 Wed, Mar 11 at 09:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(23,'telegram 1001 522 41',1,1001,'2026-03-10 18:00:00.000000','40 prednisolone 5mg tablets left',41,'{}',1,'2026-03-10 18:00:00.000000','📦 prednisolone: 40 left
It runs out on Mon, Mar 16.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(24,'telegram 1001 523 44',1,1001,'2026-03-10 18:00:00.000000','150 ml amoxicillin left',44,'{}',1,'2026-03-10 18:00:00.000000','📦 amoxicillin: 150 ml left
That is enough for all the doses that I can see ahead.
I will warn you 7 days before it runs out.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(25,'telegram 1001 524 46',1,1001,'2026-03-10 18:00:00.000000','40 metformin left',46,'{}',1,'2026-03-10 18:00:00.000000','📦 metformin: 40 left
It runs out on Mon, Mar 23.
I will warn you 7 days before it runs out.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(26,'telegram 1001 525 48',1,1001,'2026-03-10 18:00:00.000000','12 estradiol left',48,'{}',1,'2026-03-10 18:00:00.000000','📦 estradiol: 12 left
It runs out on Sat, Mar 28.
I will warn you 7 days before it runs out.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(27,'telegram 1001 526 2',1,1001,'2026-03-10 21:05:00.000000','/done 14.2',NULL,'{"press": "2", "pressed_on": 50}',1,'2026-03-10 21:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(28,'telegram 1001 527 3',1,1001,'2026-03-10 23:05:00.000000','/done 11.3',NULL,'{"press": "3", "pressed_on": 51}',1,'2026-03-10 23:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(29,'telegram 1001 528 4',1,1001,'2026-03-10 23:05:00.000000','/done 4.4',NULL,'{"press": "4", "pressed_on": 52}',1,'2026-03-10 23:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(30,'telegram 1001 529 5',1,1001,'2026-03-11 01:05:00.000000','/done 3.6',NULL,'{"press": "5", "pressed_on": 54}',1,'2026-03-11 01:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(31,'telegram 1002 530 6',2,1002,'2026-03-11 01:05:00.000000','/done 8.5',NULL,'{"press": "6", "pressed_on": 6}',1,'2026-03-11 01:05:00.000000','👤 Ada, on America/New_York time
insulin
The one due Tue, Mar 10 at 20:00:
✅ Done: Tue, Mar 10 at 21:05 (Bo)
Next: Wed, Mar 11 at 20:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(32,'telegram 1001 531 7',1,1001,'2026-03-11 02:05:00.000000','/done 13.7',NULL,'{"press": "7", "pressed_on": 56}',1,'2026-03-11 02:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(33,'telegram 1001 532 8',1,1001,'2026-03-11 12:05:00.000000','/done 10.8',NULL,'{"press": "8", "pressed_on": 57}',1,'2026-03-11 12:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(34,'telegram 1001 533 9',1,1001,'2026-03-11 12:05:00.000000','/done 2.10',NULL,'{"press": "9", "pressed_on": 59}',1,'2026-03-11 12:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(35,'telegram 1001 534 10',1,1001,'2026-03-11 12:05:00.000000','/done 1.11',NULL,'{"press": "10", "pressed_on": 60}',1,'2026-03-11 12:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(36,'telegram 1001 535 11',1,1001,'2026-03-11 12:05:00.000000','/skip 4.9',NULL,'{"press": "11", "pressed_on": 58}',1,'2026-03-11 12:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(37,'telegram 1001 536 12',1,1001,'2026-03-11 12:05:00.000000','/makeup 4',NULL,'{"press": "12", "pressed_on": 58}',1,'2026-03-11 12:05:00.000000','✏️ Changed: amoxicillin 5 ml
🔁 every day at 07:00 and 19:00, 9 times
🗓 Wed, Mar 11 at 19:00
7 left of 9 in all, ending Sat, Mar 14 at 19:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(38,'telegram 1001 537 62',1,1001,'2026-03-11 12:05:00.000000','refilled 28 estradiol',62,'{}',1,'2026-03-11 12:05:00.000000','📦 estradiol: 39 left
It runs out on Sat, May 2.
I will warn you 7 days before it runs out.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(39,'telegram 1001 538 64',1,1001,'2026-03-11 12:05:00.000000','from tomorrow the sertraline is 75 mg',64,'{}',1,'2026-03-11 12:05:00.000000','✏️ Changed: sertraline 50mg
🔁 every day at 07:30
• From Thu, Mar 12: 75 mg
🗓 Thu, Mar 12 at 07:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(40,'telegram 1001 539 66',1,1001,'2026-03-11 12:05:00.000000','pause the iron until Monday',66,'{}',1,'2026-03-11 12:05:00.000000','⏸ Paused: iron
🔁 every day at 13:00
⏸ paused until Mon, Mar 16 at 00:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(41,'telegram 1001 540 68',1,1001,'2026-03-11 12:05:00.000000','pause the gym',68,'{}',1,'2026-03-11 12:05:00.000000','⏸ Paused: gym
🔁 every Monday at 18:00
⏸ paused','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(42,'telegram 1001 541 70',1,1001,'2026-03-11 12:05:00.000000','watered the plants',70,'{"answered_in": 43}',1,'2026-03-11 12:05:00.000000','Do you mean the next one?','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(43,'telegram 1001 542 13',1,1001,'2026-03-11 12:05:00.000000','/pick 42 1',NULL,'{"press": "13", "pressed_on": 71}',1,'2026-03-11 12:05:00.000000','water the plants
The one due Fri, Mar 13 at 09:00:
✅ Done: Wed, Mar 11 at 08:05
Next: Sat, Mar 14 at 09:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(44,'telegram 1001 543 14',1,1001,'2026-03-11 23:05:00.000000','/done 11.16',NULL,'{"press": "14", "pressed_on": 75}',1,'2026-03-11 23:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(45,'telegram 1001 544 77',1,1001,'2026-03-11 23:05:00.000000','took 2.5 ml of amoxicillin at 7pm',77,'{}',1,'2026-03-11 23:05:00.000000','amoxicillin 5 ml
The one due Wed, Mar 11 at 19:00:
✅ Done: Wed, Mar 11 at 19:00 · 2.5 ml
Next: Thu, Mar 12 at 07:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(46,'telegram 1001 545 15',1,1001,'2026-03-12 11:35:00.000000','/done 4.22',NULL,'{"press": "15", "pressed_on": 83}',1,'2026-03-12 11:35:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(47,'telegram 1001 546 85',1,1001,'2026-03-12 11:35:00.000000','took ibuprofen at 7am',85,'{"answered_in": 48}',1,'2026-03-12 11:35:00.000000','Which do you mean?','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(48,'telegram 1001 547 16',1,1001,'2026-03-12 11:35:00.000000','/pick 47 2',NULL,'{"press": "16", "pressed_on": 86}',1,'2026-03-12 11:35:00.000000','ibuprofen 400mg
✅ Done: Thu, Mar 12 at 07:00
In the last 24 hours: 400 mg. Your most: 1200 mg.
By your own limits, the next is not before 13:00.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(49,'telegram 1001 548 87',1,1001,'2026-03-12 11:35:00.000000','from Monday the sertraline is 100 mg',87,'{}',1,'2026-03-12 11:35:00.000000','✏️ Changed: sertraline 50mg
🔁 every day at 07:30
• From Thu, Mar 12: 75 mg
• From Mon, Mar 16: 100 mg
🗓 Fri, Mar 13 at 07:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(50,'telegram 1001 549 89',1,1001,'2026-03-12 11:35:00.000000','skip the next vitamin',89,'{}',1,'2026-03-12 11:35:00.000000','vitamin
The one due Thu, Mar 12 at 12:00:
⏭ Skipped
Next: Fri, Mar 13 at 12:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(51,'telegram 1001 550 91',1,1001,'2026-03-12 11:35:00.000000','skip the vitamin from March 16 to March 18',91,'{}',1,'2026-03-12 11:35:00.000000','✏️ Changed: vitamin
🔁 every day at 12:00
⏭ Skipped: Mon, Mar 16 to Wed, Mar 18
🗓 Fri, Mar 13 at 12:00
🗓 Sat, Mar 14 at 12:00
🗓 Sun, Mar 15 at 12:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(52,'telegram 1001 551 93',1,1001,'2026-03-12 11:35:00.000000','move Saturday''s insulin to 11pm',93,'{}',1,'2026-03-12 11:35:00.000000','insulin
The one due Sat, Mar 14 at 20:00:
➡️ Moved to Sat, Mar 14 at 23:00
Next: Thu, Mar 12 at 20:00','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(53,'telegram 1001 552 95',1,1001,'2026-03-12 11:35:00.000000','I''m in Chicago from March 17 to March 18',95,'{}',1,'2026-03-12 11:35:00.000000','🧳 America/Chicago from Tue, Mar 17 to Wed, Mar 18
prednisolone: Tue, Mar 17 at 08:00 (America/Chicago)
take her drops: Tue, Mar 17 at 09:00 (America/Chicago)
metformin 1 tablet: Tue, Mar 17 at 18:30 (America/Chicago)','[]',0,NULL,'{"choices": [{"label": "Keep them on America/New_York time", "intents": [{"verb": "KeepInZone", "arguments": {"reminder_id": 6, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 1, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 16, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 11, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 4, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 8, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 3, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 13, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 10, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 2, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 5, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 9, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 7, "zone": "America/New_York"}}, {"verb": "KeepInZone", "arguments": {"reminder_id": 14, "zone": "America/New_York"}}], "by_word": false}], "missing_time": null, "user_id": 1001}');
INSERT INTO "inbox" VALUES(54,'telegram 1001 553 97',1,1001,'2026-03-12 11:35:00.000000','add milk to my shopping list',97,'{}',1,'2026-03-12 11:35:00.000000','📝 Note saved: shopping
milk','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(55,'telegram 1001 554 99',1,1001,'2026-03-12 11:35:00.000000','/token',99,'{}',1,'2026-03-12 11:35:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(56,'telegram 1001 555 101',1,1001,'2026-03-12 11:35:00.000000','/calendar',101,'{}',1,'2026-03-12 11:35:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(57,'telegram 1001 556 103',1,1001,'2026-03-12 11:35:00.000000','snooze 3h',103,'{"reply_to": 84}',1,'2026-03-12 11:35:00.000000','sertraline 75 mg
The one due Thu, Mar 12 at 07:30:
💤 Snoozed until Thu, Mar 12 at 10:35
Next: Fri, Mar 13 at 07:30','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(58,'telegram 1001 557 17',1,1001,'2026-03-12 12:05:00.000000','/done 10.21',NULL,'{"press": "17", "pressed_on": 82}',1,'2026-03-12 12:05:00.000000',NULL,'[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(59,'telegram 1001 558 106',1,1001,'2026-03-12 12:05:00.000000','move the drops to 10am',106,'{"answered_in": 60}',1,'2026-03-12 12:05:00.000000','Which do you mean?','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(60,'telegram 1001 559 18',1,1001,'2026-03-12 12:05:00.000000','/pick 59 2',NULL,'{"press": "18", "pressed_on": 107}',1,'2026-03-12 12:05:00.000000','➡️ Moved: take her drops
🔁 every day at 10:00
🗓 Thu, Mar 12 at 10:00
🗓 Fri, Mar 13 at 10:00
🗓 Sat, Mar 14 at 10:00
🤝 Bo can see this reminder, and gets no alerts.','[]',0,NULL,NULL);
INSERT INTO "inbox" VALUES(61,'telegram 1001 560 108',1,1001,'2026-03-12 12:05:00.000000','move the bins to 6pm',108,'{}',1,'2026-03-12 12:05:00.000000','Which do you mean?','[]',0,NULL,'{"choices": [{"label": "Only this one: Thu, Mar 12 at 18:00", "intents": [{"verb": "Snooze", "arguments": {"reminder_id": 14, "due": {"at": "2026-03-11T21:00:00Z", "occurrence_id": 15}, "until": "2026-03-12T22:00:00Z"}}], "by_word": true}, {"label": "Only the next: Tue, Mar 17 at 18:00", "intents": [{"verb": "Snooze", "arguments": {"reminder_id": 14, "due": {"at": "2026-03-17T21:00:00Z", "occurrence_id": null}, "until": "2026-03-17T22:00:00Z"}}], "by_word": true}, {"label": "All, from Tue, Mar 17 at 18:00", "intents": [{"verb": "Move", "arguments": {"reminder_id": 14, "start": "2026-03-17T22:00:00Z"}}], "by_word": true}], "missing_time": null, "user_id": 1001}');
CREATE TABLE invitations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	digest TEXT NOT NULL,
	kind TEXT NOT NULL,
	user_id BIGINT NOT NULL,
	expires_at DATETIME NOT NULL,
	opened_by BIGINT,
	is_used BOOLEAN NOT NULL,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "invitations" VALUES(1,'c7267fc176412702031eba49ff640f77fff9ad27673a88623ebae7553d4ca357','ask',1001,'2026-03-17 18:00:00.000000',1002,1);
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
INSERT INTO "journal" VALUES(2,2,'2026-03-10 18:00:00.000000','invitations',1,NULL,NULL,'{"digest": "c7267fc176412702031eba49ff640f77fff9ad27673a88623ebae7553d4ca357", "kind": "ask", "user_id": 1001, "expires_at": "2026-03-17T18:00:00+00:00", "opened_by": null, "is_used": false}');
INSERT INTO "journal" VALUES(3,4,'2026-03-10 18:00:00.000000','links',1,NULL,NULL,'{"person_id": 1001, "carer_id": 1002, "ended_at": null}');
INSERT INTO "journal" VALUES(4,5,'2026-03-10 18:00:00.000000','reminders',1,1,NULL,'{"uid": "4af1e0df66cb48af86a4357214aab266", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "prednisolone", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T08:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY;COUNT=8", "exceptions": [], "counted": 0, "plan": {"stages": [{"count": 2, "amount": "40mg", "rule": null, "break_days": 0}, {"count": 3, "amount": "30mg", "rule": null, "break_days": 0}, {"count": 3, "amount": "20mg", "rule": null, "break_days": 0}], "cycles": false, "begun": 0}, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(5,6,'2026-03-10 18:00:00.000000','reminders',2,2,NULL,'{"uid": "386c1af024ab47158e43f5f4ecf1acc4", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "sertraline 50mg", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T07:30:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(6,7,'2026-03-10 18:00:00.000000','reminders',3,3,NULL,'{"uid": "e91e595c0e494ab88b591ff2738aea8c", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "estradiol", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T21:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 17, "plan": {"stages": [{"count": 21, "amount": null, "rule": null, "break_days": 7}], "cycles": true, "begun": 17}, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(7,8,'2026-03-10 18:00:00.000000','reminders',4,4,NULL,'{"uid": "98f10abb76374abf82705d9153b7f02c", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "amoxicillin 5 ml", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T19:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY;BYHOUR=7,19;BYMINUTE=0;COUNT=8", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(8,9,'2026-03-10 18:00:00.000000','reminders',5,5,NULL,'{"uid": "30df75028b6646aca3dc213ac1a56c93", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "vitamin", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T12:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(9,10,'2026-03-10 18:00:00.000000','reminders',6,6,NULL,'{"uid": "47aee480d0df45a38fc7e0b38b38efd5", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "iron", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T13:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(10,11,'2026-03-10 18:00:00.000000','reminders',7,7,NULL,'{"uid": "c8ed208f57054873a6acfdf1f29c4e4b", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "gym", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-16T18:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=WEEKLY;BYDAY=MO", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(11,12,'2026-03-10 18:00:00.000000','reminders',8,8,NULL,'{"uid": "2e8743db5bc44052a1db679f2c3d6ab8", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "insulin", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T20:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(12,12,'2026-03-10 18:00:00.000000','shares',1,8,NULL,'{"link_id": 1, "reminder_id": 8, "set_by_carer": false, "alert_seconds": 3600, "since": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(13,13,'2026-03-10 18:00:00.000000','reminders',9,9,NULL,'{"uid": "1ac76aec35654b40ab15216f95517dc2", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "water the plants", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-13T09:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY;INTERVAL=3;X-FROM=DONE", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(14,14,'2026-03-10 18:00:00.000000','reminders',10,10,NULL,'{"uid": "bece2b0798de40c2a1e7db36dc87bc6d", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "metformin 2 tablets", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T06:30:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(15,15,'2026-03-10 18:00:00.000000','reminders',11,11,NULL,'{"uid": "7e20e8d850c04bae90c05f1b903bfe35", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "metformin 1 tablet", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T18:30:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(16,16,'2026-03-10 18:00:00.000000','reminders',12,12,NULL,'{"uid": "813a1c3ba46c472d84d10bf7a80c8256", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "ibuprofen 400mg", "kind": "as_needed", "note": null, "origin": {}, "anchor": "2026-03-10T18:00:00+00:00", "timezone": "America/New_York", "follows_user": false, "rule": null, "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T17:59:59+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(17,16,'2026-03-10 18:00:00.000000','reminders',12,12,'{"ceiling": null, "fired_through": "2026-03-10T17:59:59+00:00"}','{"ceiling": {"gap_seconds": 21600}, "fired_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(18,17,'2026-03-10 18:00:00.000000','reminders',12,12,'{"ceiling": {"gap_seconds": 21600}}','{"ceiling": {"gap_seconds": 21600, "most": 1200.0, "unit": "mg"}}');
INSERT INTO "journal" VALUES(19,18,'2026-03-10 18:00:00.000000','occurrences',1,12,NULL,'{"reminder_id": 12, "due_at": "2026-03-10T17:00:00+00:00", "state": "done", "ring_at": null, "number": null, "amount": "400mg", "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-10T18:00:00+00:00", "answered_by": 1001, "taken_at": "2026-03-10T17:00:00+00:00", "taken_amount": null, "cause": null}');
INSERT INTO "journal" VALUES(20,19,'2026-03-10 18:00:00.000000','reminders',13,13,NULL,'{"uid": "d4ef1fbfce794c4e82a075f4d8dbb43f", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "ibuprofen 200mg", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T22:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(21,20,'2026-03-10 18:00:00.000000','reminders',14,14,NULL,'{"uid": "02c4d07cdb6b4f88945a30f0264e2957", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "bins", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-10T17:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=WEEKLY;BYDAY=TU,WE", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(22,21,'2026-03-10 18:00:00.000000','reminders',15,15,NULL,'{"uid": "f25411e71b264b5a976c6084408d5f7a", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "dentist", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-20T15:00:00", "timezone": "America/New_York", "follows_user": true, "rule": null, "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(23,22,'2026-03-10 18:00:00.000000','reminders',16,16,NULL,'{"uid": "889e7c2a02514b388ee5bfd300bda2e0", "user_id": 1001, "chat_id": 1, "created_at": "2026-03-10T18:00:00+00:00", "text": "take her drops", "kind": "plain", "note": null, "origin": {}, "anchor": "2026-03-11T09:00:00", "timezone": "America/New_York", "follows_user": true, "rule": "FREQ=DAILY", "exceptions": [], "counted": 0, "plan": null, "amounts": [], "skips": [], "made_up": [], "nag_seconds": null, "warnings": [], "ceiling": null, "paused_by": null, "paused_until": null, "cancelled_at": null, "problem": null, "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(24,22,'2026-03-10 18:00:00.000000','shares',2,16,NULL,'{"link_id": 1, "reminder_id": 16, "set_by_carer": true, "alert_seconds": null, "since": "2026-03-10T18:00:00+00:00"}');
INSERT INTO "journal" VALUES(25,23,'2026-03-10 18:00:00.000000','stocks',1,NULL,NULL,'{"chat_id": 1, "user_id": 1001, "name": "prednisolone", "reminder_uids": [], "ledger": [], "warn_days": 7}');
INSERT INTO "journal" VALUES(26,23,'2026-03-10 18:00:00.000000','stocks',1,NULL,'{"reminder_uids": [], "ledger": []}','{"reminder_uids": ["4af1e0df66cb48af86a4357214aab266"], "ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 40.0, "unit": "5mg"}]}');
INSERT INTO "journal" VALUES(27,24,'2026-03-10 18:00:00.000000','stocks',2,NULL,NULL,'{"chat_id": 1, "user_id": 1001, "name": "amoxicillin", "reminder_uids": [], "ledger": [], "warn_days": 7}');
INSERT INTO "journal" VALUES(28,24,'2026-03-10 18:00:00.000000','stocks',2,NULL,'{"reminder_uids": [], "ledger": []}','{"reminder_uids": ["98f10abb76374abf82705d9153b7f02c"], "ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 150.0, "unit": "ml"}]}');
INSERT INTO "journal" VALUES(29,25,'2026-03-10 18:00:00.000000','stocks',3,NULL,NULL,'{"chat_id": 1, "user_id": 1001, "name": "metformin", "reminder_uids": [], "ledger": [], "warn_days": 7}');
INSERT INTO "journal" VALUES(30,25,'2026-03-10 18:00:00.000000','stocks',3,NULL,'{"reminder_uids": [], "ledger": []}','{"reminder_uids": ["7e20e8d850c04bae90c05f1b903bfe35", "bece2b0798de40c2a1e7db36dc87bc6d"], "ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 40.0, "unit": ""}]}');
INSERT INTO "journal" VALUES(31,26,'2026-03-10 18:00:00.000000','stocks',4,NULL,NULL,'{"chat_id": 1, "user_id": 1001, "name": "estradiol", "reminder_uids": [], "ledger": [], "warn_days": 7}');
INSERT INTO "journal" VALUES(32,26,'2026-03-10 18:00:00.000000','stocks',4,NULL,'{"reminder_uids": [], "ledger": []}','{"reminder_uids": ["e91e595c0e494ab88b591ff2738aea8c"], "ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 12.0, "unit": ""}]}');
INSERT INTO "journal" VALUES(33,27,'2026-03-10 21:05:00.000000','occurrences',2,14,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-10T21:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(34,28,'2026-03-10 23:05:00.000000','occurrences',3,11,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-10T23:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(35,29,'2026-03-10 23:05:00.000000','occurrences',4,4,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-10T23:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(36,30,'2026-03-11 01:05:00.000000','occurrences',6,3,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T01:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(37,31,'2026-03-11 01:05:00.000000','occurrences',5,8,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T01:05:00+00:00", "answered_by": 1002}');
INSERT INTO "journal" VALUES(38,32,'2026-03-11 02:05:00.000000','occurrences',7,13,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T02:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(39,33,'2026-03-11 12:05:00.000000','occurrences',8,10,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T12:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(40,34,'2026-03-11 12:05:00.000000','occurrences',10,2,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T12:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(41,35,'2026-03-11 12:05:00.000000','occurrences',11,1,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T12:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(42,36,'2026-03-11 12:05:00.000000','occurrences',9,4,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "skipped", "answered_at": "2026-03-11T12:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(43,37,'2026-03-11 12:05:00.000000','reminders',4,4,'{"rule": "FREQ=DAILY;BYHOUR=7,19;BYMINUTE=0;COUNT=8", "made_up": []}','{"rule": "FREQ=DAILY;BYHOUR=7,19;BYMINUTE=0;COUNT=9", "made_up": [0]}');
INSERT INTO "journal" VALUES(44,38,'2026-03-11 12:05:00.000000','stocks',4,NULL,'{"ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 12.0, "unit": ""}]}','{"ledger": [{"at": "2026-03-10T18:00:00+00:00", "quantity": 12.0, "unit": ""}, {"at": "2026-03-11T12:05:00+00:00", "quantity": 28.0}]}');
INSERT INTO "journal" VALUES(45,39,'2026-03-11 12:05:00.000000','reminders',2,2,'{"amounts": []}','{"amounts": [{"start": "2026-03-12T00:00:00", "amount": "75 mg"}]}');
INSERT INTO "journal" VALUES(46,40,'2026-03-11 12:05:00.000000','reminders',6,6,'{"paused_by": null, "paused_until": null}','{"paused_by": "user", "paused_until": "2026-03-16T04:00:00+00:00"}');
INSERT INTO "journal" VALUES(47,41,'2026-03-11 12:05:00.000000','reminders',7,7,'{"paused_by": null}','{"paused_by": "user"}');
INSERT INTO "journal" VALUES(48,43,'2026-03-11 12:05:00.000000','occurrences',12,9,NULL,'{"reminder_id": 9, "due_at": "2026-03-13T13:00:00+00:00", "state": "done", "ring_at": null, "number": null, "amount": null, "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-11T12:05:00+00:00", "answered_by": 1001, "taken_at": null, "taken_amount": null, "cause": null}');
INSERT INTO "journal" VALUES(49,43,'2026-03-11 12:05:00.000000','reminders',9,9,'{"exceptions": []}','{"exceptions": ["2026-03-13T13:00:00+00:00"]}');
INSERT INTO "journal" VALUES(50,43,'2026-03-11 12:05:00.000000','reminders',9,9,'{"anchor": "2026-03-13T09:00:00", "exceptions": ["2026-03-13T13:00:00+00:00"], "fired_through": "2026-03-10T18:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}','{"anchor": "2026-03-14T09:00:00", "exceptions": [], "fired_through": "2026-03-11T12:05:00+00:00", "warned_through": "2026-03-11T12:05:00+00:00"}');
INSERT INTO "journal" VALUES(51,44,'2026-03-11 23:05:00.000000','occurrences',16,11,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-11T23:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(52,45,'2026-03-11 23:05:00.000000','occurrences',17,4,'{"state": "open", "answered_at": null, "answered_by": null, "taken_at": null}','{"state": "done", "answered_at": "2026-03-11T23:05:00+00:00", "answered_by": 1001, "taken_at": "2026-03-11T23:00:00+00:00"}');
INSERT INTO "journal" VALUES(53,45,'2026-03-11 23:05:00.000000','occurrences',17,4,'{"taken_amount": null}','{"taken_amount": "2.5 ml"}');
INSERT INTO "journal" VALUES(54,46,'2026-03-12 11:35:00.000000','occurrences',22,4,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-12T11:35:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(55,48,'2026-03-12 11:35:00.000000','occurrences',24,12,NULL,'{"reminder_id": 12, "due_at": "2026-03-12T11:00:00+00:00", "state": "done", "ring_at": null, "number": null, "amount": "400mg", "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-12T11:35:00+00:00", "answered_by": 1001, "taken_at": "2026-03-12T11:00:00+00:00", "taken_amount": null, "cause": null}');
INSERT INTO "journal" VALUES(56,49,'2026-03-12 11:35:00.000000','reminders',2,2,'{"amounts": [{"start": "2026-03-12T00:00:00", "amount": "75 mg"}]}','{"amounts": [{"start": "2026-03-12T00:00:00", "amount": "75 mg"}, {"start": "2026-03-16T00:00:00", "amount": "100 mg"}]}');
INSERT INTO "journal" VALUES(57,50,'2026-03-12 11:35:00.000000','occurrences',25,5,NULL,'{"reminder_id": 5, "due_at": "2026-03-12T16:00:00+00:00", "state": "skipped", "ring_at": null, "number": null, "amount": null, "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-12T11:35:00+00:00", "answered_by": 1001, "taken_at": null, "taken_amount": null, "cause": null}');
INSERT INTO "journal" VALUES(58,50,'2026-03-12 11:35:00.000000','reminders',5,5,'{"exceptions": []}','{"exceptions": ["2026-03-12T16:00:00+00:00"]}');
INSERT INTO "journal" VALUES(59,51,'2026-03-12 11:35:00.000000','reminders',5,5,'{"skips": []}','{"skips": [{"start": "2026-03-16T00:00:00", "end": "2026-03-19T00:00:00", "is_pause": false}]}');
INSERT INTO "journal" VALUES(60,52,'2026-03-12 11:35:00.000000','occurrences',26,8,NULL,'{"reminder_id": 8, "due_at": "2026-03-15T00:00:00+00:00", "state": "waiting", "ring_at": "2026-03-15T03:00:00+00:00", "number": null, "amount": null, "missed": 0, "nags": 0, "sent_at": null, "message_id": null, "answered_at": "2026-03-12T11:35:00+00:00", "answered_by": 1001, "taken_at": null, "taken_amount": null, "cause": "moved"}');
INSERT INTO "journal" VALUES(61,52,'2026-03-12 11:35:00.000000','reminders',8,8,'{"exceptions": [], "warned_through": "2026-03-10T18:00:00+00:00"}','{"exceptions": ["2026-03-15T00:00:00+00:00"], "warned_through": "2026-03-12T11:35:00+00:00"}');
INSERT INTO "journal" VALUES(62,53,'2026-03-12 11:35:00.000000','trips',1,NULL,NULL,'{"chat_id": 1, "user_id": 1001, "zone": "America/Chicago", "first_day": "2026-03-17", "last_day": "2026-03-18", "home": null, "wake_at": "2026-03-17T04:00:00+00:00"}');
INSERT INTO "journal" VALUES(63,54,'2026-03-12 11:35:00.000000','notes',1,NULL,NULL,'{"chat_id": 1, "path": "/notes/shopping.md", "text": "milk\n"}');
INSERT INTO "journal" VALUES(64,57,'2026-03-12 11:35:00.000000','occurrences',23,2,'{"state": "open", "ring_at": null, "answered_at": null, "answered_by": null}','{"state": "waiting", "ring_at": "2026-03-12T14:35:00+00:00", "answered_at": "2026-03-12T11:35:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(65,57,'2026-03-12 11:35:00.000000','reminders',2,2,'{"warned_through": "2026-03-10T18:00:00+00:00"}','{"warned_through": "2026-03-12T11:35:00+00:00"}');
INSERT INTO "journal" VALUES(66,58,'2026-03-12 12:05:00.000000','occurrences',21,10,'{"state": "open", "answered_at": null, "answered_by": null}','{"state": "done", "answered_at": "2026-03-12T12:05:00+00:00", "answered_by": 1001}');
INSERT INTO "journal" VALUES(67,60,'2026-03-12 12:05:00.000000','reminders',16,16,'{"anchor": "2026-03-11T09:00:00", "counted": 0, "fired_through": "2026-03-11T13:00:00+00:00", "warned_through": "2026-03-10T18:00:00+00:00"}','{"anchor": "2026-03-12T10:00:00", "counted": 1, "fired_through": "2026-03-12T12:05:00+00:00", "warned_through": "2026-03-12T12:05:00+00:00"}');
CREATE TABLE links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	person_id BIGINT NOT NULL,
	carer_id BIGINT NOT NULL,
	ended_at DATETIME,
	FOREIGN KEY(person_id) REFERENCES users (id),
	FOREIGN KEY(carer_id) REFERENCES users (id)
);
INSERT INTO "links" VALUES(1,1001,1002,NULL);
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
	cause TEXT, amount TEXT, taken_at DATETIME, taken_amount TEXT,
	FOREIGN KEY(reminder_id) REFERENCES reminders (id) ON DELETE CASCADE
);
INSERT INTO "occurrences" VALUES(1,12,'2026-03-10 17:00:00.000000','done',NULL,NULL,0,0,NULL,NULL,'2026-03-10 18:00:00.000000',1001,NULL,'400mg','2026-03-10 17:00:00.000000',NULL);
INSERT INTO "occurrences" VALUES(2,14,'2026-03-10 21:00:00.000000','done',NULL,NULL,0,0,'2026-03-10 21:00:00.000000',50,'2026-03-10 21:05:00.000000',1001,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(3,11,'2026-03-10 22:30:00.000000','done',NULL,NULL,0,0,'2026-03-10 22:30:00.000000',51,'2026-03-10 23:05:00.000000',1001,NULL,'1 tablet',NULL,NULL);
INSERT INTO "occurrences" VALUES(4,4,'2026-03-10 23:00:00.000000','done',NULL,1,0,0,'2026-03-10 23:00:00.000000',52,'2026-03-10 23:05:00.000000',1001,NULL,'5 ml',NULL,NULL);
INSERT INTO "occurrences" VALUES(5,8,'2026-03-11 00:00:00.000000','done',NULL,NULL,0,0,'2026-03-11 00:00:00.000000',53,'2026-03-11 01:05:00.000000',1002,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(6,3,'2026-03-11 01:00:00.000000','done',NULL,18,0,0,'2026-03-11 01:00:00.000000',54,'2026-03-11 01:05:00.000000',1001,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(7,13,'2026-03-11 02:00:00.000000','done',NULL,NULL,0,0,'2026-03-11 02:00:00.000000',56,'2026-03-11 02:05:00.000000',1001,NULL,'200mg',NULL,NULL);
INSERT INTO "occurrences" VALUES(8,10,'2026-03-11 10:30:00.000000','done',NULL,NULL,0,0,'2026-03-11 10:30:00.000000',57,'2026-03-11 12:05:00.000000',1001,NULL,'2 tablets',NULL,NULL);
INSERT INTO "occurrences" VALUES(9,4,'2026-03-11 11:00:00.000000','skipped',NULL,2,0,0,'2026-03-11 11:00:00.000000',58,'2026-03-11 12:05:00.000000',1001,NULL,'5 ml',NULL,NULL);
INSERT INTO "occurrences" VALUES(10,2,'2026-03-11 11:30:00.000000','done',NULL,NULL,0,0,'2026-03-11 11:30:00.000000',59,'2026-03-11 12:05:00.000000',1001,NULL,'50mg',NULL,NULL);
INSERT INTO "occurrences" VALUES(11,1,'2026-03-11 12:00:00.000000','done',NULL,1,0,0,'2026-03-11 12:00:00.000000',60,'2026-03-11 12:05:00.000000',1001,NULL,'40mg',NULL,NULL);
INSERT INTO "occurrences" VALUES(12,9,'2026-03-13 13:00:00.000000','done',NULL,NULL,0,0,NULL,NULL,'2026-03-11 12:05:00.000000',1001,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(13,16,'2026-03-11 13:00:00.000000','open',NULL,NULL,0,0,'2026-03-11 13:00:00.000000',72,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(14,5,'2026-03-11 16:00:00.000000','open',NULL,NULL,0,0,'2026-03-11 16:00:00.000000',73,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(15,14,'2026-03-11 21:00:00.000000','open',NULL,NULL,0,0,'2026-03-11 21:00:00.000000',74,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(16,11,'2026-03-11 22:30:00.000000','done',NULL,NULL,0,0,'2026-03-11 22:30:00.000000',75,'2026-03-11 23:05:00.000000',1001,NULL,'1 tablet',NULL,NULL);
INSERT INTO "occurrences" VALUES(17,4,'2026-03-11 23:00:00.000000','done',NULL,3,0,0,'2026-03-11 23:00:00.000000',76,'2026-03-11 23:05:00.000000',1001,NULL,'5 ml','2026-03-11 23:00:00.000000','2.5 ml');
INSERT INTO "occurrences" VALUES(18,8,'2026-03-12 00:00:00.000000','open',NULL,NULL,0,0,'2026-03-12 00:00:00.000000',79,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(19,3,'2026-03-12 01:00:00.000000','open',NULL,19,0,0,'2026-03-12 01:00:00.000000',80,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(20,13,'2026-03-12 02:00:00.000000','open',NULL,NULL,0,0,'2026-03-12 02:00:00.000000',81,NULL,NULL,NULL,'200mg',NULL,NULL);
INSERT INTO "occurrences" VALUES(21,10,'2026-03-12 10:30:00.000000','done',NULL,NULL,0,0,'2026-03-12 10:30:00.000000',82,'2026-03-12 12:05:00.000000',1001,NULL,'2 tablets',NULL,NULL);
INSERT INTO "occurrences" VALUES(22,4,'2026-03-12 11:00:00.000000','done',NULL,4,0,0,'2026-03-12 11:00:00.000000',83,'2026-03-12 11:35:00.000000',1001,NULL,'5 ml',NULL,NULL);
INSERT INTO "occurrences" VALUES(23,2,'2026-03-12 11:30:00.000000','waiting','2026-03-12 14:35:00.000000',NULL,0,0,'2026-03-12 11:30:00.000000',84,'2026-03-12 11:35:00.000000',1001,NULL,'75 mg',NULL,NULL);
INSERT INTO "occurrences" VALUES(24,12,'2026-03-12 11:00:00.000000','done',NULL,NULL,0,0,NULL,NULL,'2026-03-12 11:35:00.000000',1001,NULL,'400mg','2026-03-12 11:00:00.000000',NULL);
INSERT INTO "occurrences" VALUES(25,5,'2026-03-12 16:00:00.000000','skipped',NULL,NULL,0,0,NULL,NULL,'2026-03-12 11:35:00.000000',1001,NULL,NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(26,8,'2026-03-15 00:00:00.000000','waiting','2026-03-15 03:00:00.000000',NULL,0,0,NULL,NULL,'2026-03-12 11:35:00.000000',1001,'moved',NULL,NULL,NULL);
INSERT INTO "occurrences" VALUES(27,1,'2026-03-12 12:00:00.000000','open',NULL,2,0,0,'2026-03-12 12:00:00.000000',105,NULL,NULL,NULL,'40mg',NULL,NULL);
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
INSERT INTO "outbox" VALUES(2,1,'say',0,'{}',2,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',4);
INSERT INTO "outbox" VALUES(3,2,'say',0,'{}',3,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',2);
INSERT INTO "outbox" VALUES(4,1,'say',0,'{}',NULL,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',5);
INSERT INTO "outbox" VALUES(5,2,'say',0,'{}',4,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',2);
INSERT INTO "outbox" VALUES(6,1,'say',0,'{}',5,1,NULL,NULL,0,'2026-03-10 18:00:00.000000',7);
INSERT INTO "outbox" VALUES(7,1,'say',0,'{}',6,2,NULL,NULL,0,'2026-03-10 18:00:00.000000',9);
INSERT INTO "outbox" VALUES(8,1,'say',0,'{}',7,3,NULL,NULL,0,'2026-03-10 18:00:00.000000',11);
INSERT INTO "outbox" VALUES(9,1,'say',0,'{}',8,4,NULL,NULL,0,'2026-03-10 18:00:00.000000',13);
INSERT INTO "outbox" VALUES(10,1,'say',0,'{}',9,5,NULL,NULL,0,'2026-03-10 18:00:00.000000',15);
INSERT INTO "outbox" VALUES(11,1,'say',0,'{}',10,6,NULL,NULL,0,'2026-03-10 18:00:00.000000',17);
INSERT INTO "outbox" VALUES(12,1,'say',0,'{}',11,7,NULL,NULL,0,'2026-03-10 18:00:00.000000',19);
INSERT INTO "outbox" VALUES(13,2,'say',0,'{}',NULL,8,NULL,NULL,0,'2026-03-10 18:00:00.000000',3);
INSERT INTO "outbox" VALUES(14,1,'say',0,'{}',12,8,NULL,NULL,0,'2026-03-10 18:00:00.000000',21);
INSERT INTO "outbox" VALUES(15,1,'say',0,'{}',13,9,NULL,NULL,0,'2026-03-10 18:00:00.000000',23);
INSERT INTO "outbox" VALUES(16,1,'say',0,'{}',14,10,NULL,NULL,0,'2026-03-10 18:00:00.000000',25);
INSERT INTO "outbox" VALUES(17,1,'say',0,'{}',15,11,NULL,NULL,0,'2026-03-10 18:00:00.000000',27);
INSERT INTO "outbox" VALUES(18,1,'say',0,'{}',16,12,NULL,NULL,0,'2026-03-10 18:00:00.000000',29);
INSERT INTO "outbox" VALUES(19,1,'say',0,'{}',17,12,NULL,NULL,0,'2026-03-10 18:00:00.000000',31);
INSERT INTO "outbox" VALUES(20,1,'say',0,'{}',18,12,NULL,NULL,0,'2026-03-10 18:00:00.000000',33);
INSERT INTO "outbox" VALUES(21,1,'say',0,'{}',19,13,NULL,NULL,0,'2026-03-10 18:00:00.000000',35);
INSERT INTO "outbox" VALUES(22,1,'say',0,'{}',20,14,NULL,NULL,0,'2026-03-10 18:00:00.000000',37);
INSERT INTO "outbox" VALUES(23,1,'say',0,'{}',21,15,NULL,NULL,0,'2026-03-10 18:00:00.000000',39);
INSERT INTO "outbox" VALUES(24,1,'say',0,'{}',NULL,16,NULL,NULL,0,'2026-03-10 18:00:00.000000',40);
INSERT INTO "outbox" VALUES(25,2,'say',0,'{}',22,16,NULL,NULL,0,'2026-03-10 18:00:00.000000',5);
INSERT INTO "outbox" VALUES(26,1,'say',0,'{}',23,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',42);
INSERT INTO "outbox" VALUES(27,1,'stock',1,'{}',NULL,1,NULL,NULL,0,'2026-03-10 18:00:00.000000',43);
INSERT INTO "outbox" VALUES(28,1,'say',0,'{}',24,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',45);
INSERT INTO "outbox" VALUES(29,1,'say',0,'{}',25,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',47);
INSERT INTO "outbox" VALUES(30,1,'say',0,'{}',26,NULL,NULL,NULL,0,'2026-03-10 18:00:00.000000',49);
INSERT INTO "outbox" VALUES(31,1,'ring',1,'{"at": "2026-03-10T21:00:00+00:00"}',NULL,14,2,NULL,0,'2026-03-10 21:00:00.000000',50);
INSERT INTO "outbox" VALUES(32,1,'outcome',0,'{"replaces": 50, "briefing": null}',27,14,2,NULL,0,'2026-03-10 21:05:00.000000',50);
INSERT INTO "outbox" VALUES(33,1,'ring',1,'{"at": "2026-03-10T22:30:00+00:00"}',NULL,11,3,NULL,0,'2026-03-10 22:30:00.000000',51);
INSERT INTO "outbox" VALUES(34,1,'ring',1,'{"at": "2026-03-10T23:00:00+00:00"}',NULL,4,4,NULL,0,'2026-03-10 23:00:00.000000',52);
INSERT INTO "outbox" VALUES(35,1,'outcome',0,'{"replaces": 51, "briefing": null}',28,11,3,NULL,0,'2026-03-10 23:05:00.000000',51);
INSERT INTO "outbox" VALUES(36,1,'outcome',0,'{"replaces": 52, "briefing": null}',29,4,4,NULL,0,'2026-03-10 23:05:00.000000',52);
INSERT INTO "outbox" VALUES(37,1,'ring',1,'{"at": "2026-03-11T00:00:00+00:00"}',NULL,8,5,NULL,0,'2026-03-11 00:00:00.000000',53);
INSERT INTO "outbox" VALUES(38,1,'ring',1,'{"at": "2026-03-11T01:00:00+00:00"}',NULL,3,6,NULL,0,'2026-03-11 01:00:00.000000',54);
INSERT INTO "outbox" VALUES(39,2,'alert',0,'{"news": "unanswered", "due": "2026-03-11T00:00:00+00:00", "is_alert": true}',NULL,8,NULL,NULL,0,'2026-03-11 01:00:00.000000',6);
INSERT INTO "outbox" VALUES(40,1,'outcome',0,'{"replaces": 54, "briefing": null}',30,3,6,NULL,0,'2026-03-11 01:05:00.000000',54);
INSERT INTO "outbox" VALUES(41,1,'outcome',0,'{"replaces": 53, "briefing": null}',NULL,8,5,NULL,0,'2026-03-11 01:05:00.000000',53);
INSERT INTO "outbox" VALUES(42,1,'say',0,'{}',NULL,8,NULL,NULL,0,'2026-03-11 01:05:00.000000',55);
INSERT INTO "outbox" VALUES(43,2,'say',0,'{}',31,8,NULL,NULL,0,'2026-03-11 01:05:00.000000',6);
INSERT INTO "outbox" VALUES(44,1,'ring',1,'{"at": "2026-03-11T02:00:00+00:00"}',NULL,13,7,NULL,0,'2026-03-11 02:00:00.000000',56);
INSERT INTO "outbox" VALUES(45,1,'outcome',0,'{"replaces": 56, "briefing": null}',32,13,7,NULL,0,'2026-03-11 02:05:00.000000',56);
INSERT INTO "outbox" VALUES(46,1,'ring',1,'{"at": "2026-03-11T10:30:00+00:00"}',NULL,10,8,NULL,0,'2026-03-11 10:30:00.000000',57);
INSERT INTO "outbox" VALUES(47,1,'ring',1,'{"at": "2026-03-11T11:00:00+00:00"}',NULL,4,9,NULL,0,'2026-03-11 11:00:00.000000',58);
INSERT INTO "outbox" VALUES(48,1,'ring',1,'{"at": "2026-03-11T11:30:00+00:00"}',NULL,2,10,NULL,0,'2026-03-11 11:30:00.000000',59);
INSERT INTO "outbox" VALUES(49,1,'ring',1,'{"at": "2026-03-11T12:00:00+00:00"}',NULL,1,11,NULL,0,'2026-03-11 12:00:00.000000',60);
INSERT INTO "outbox" VALUES(50,1,'outcome',0,'{"replaces": 57, "briefing": null}',33,10,8,NULL,0,'2026-03-11 12:05:00.000000',57);
INSERT INTO "outbox" VALUES(51,1,'outcome',0,'{"replaces": 59, "briefing": null}',34,2,10,NULL,0,'2026-03-11 12:05:00.000000',59);
INSERT INTO "outbox" VALUES(52,1,'outcome',0,'{"replaces": 60, "briefing": null}',35,1,11,NULL,0,'2026-03-11 12:05:00.000000',60);
INSERT INTO "outbox" VALUES(53,1,'outcome',0,'{"replaces": 58, "briefing": null}',36,4,9,NULL,0,'2026-03-11 12:05:00.000000',58);
INSERT INTO "outbox" VALUES(54,1,'say',0,'{}',37,4,NULL,NULL,0,'2026-03-11 12:05:00.000000',61);
INSERT INTO "outbox" VALUES(55,1,'say',0,'{}',38,NULL,NULL,NULL,0,'2026-03-11 12:05:00.000000',63);
INSERT INTO "outbox" VALUES(56,1,'say',0,'{}',39,2,NULL,NULL,0,'2026-03-11 12:05:00.000000',65);
INSERT INTO "outbox" VALUES(57,1,'say',0,'{}',40,6,NULL,NULL,0,'2026-03-11 12:05:00.000000',67);
INSERT INTO "outbox" VALUES(58,1,'say',0,'{}',41,7,NULL,NULL,0,'2026-03-11 12:05:00.000000',69);
INSERT INTO "outbox" VALUES(59,1,'say',0,'{}',42,NULL,NULL,NULL,0,'2026-03-11 12:05:00.000000',71);
INSERT INTO "outbox" VALUES(60,1,'say',0,'{}',43,9,NULL,NULL,0,'2026-03-11 12:05:00.000000',71);
INSERT INTO "outbox" VALUES(61,1,'ring',1,'{"at": "2026-03-11T13:00:00+00:00"}',NULL,16,13,NULL,0,'2026-03-11 13:00:00.000000',72);
INSERT INTO "outbox" VALUES(62,1,'ring',1,'{"at": "2026-03-11T16:00:00+00:00"}',NULL,5,14,NULL,0,'2026-03-11 16:00:00.000000',73);
INSERT INTO "outbox" VALUES(63,1,'ring',1,'{"at": "2026-03-11T21:00:00+00:00"}',NULL,14,15,NULL,0,'2026-03-11 21:00:00.000000',74);
INSERT INTO "outbox" VALUES(64,1,'ring',1,'{"at": "2026-03-11T22:30:00+00:00"}',NULL,11,16,NULL,0,'2026-03-11 22:30:00.000000',75);
INSERT INTO "outbox" VALUES(65,1,'ring',1,'{"at": "2026-03-11T23:00:00+00:00"}',NULL,4,17,NULL,0,'2026-03-11 23:00:00.000000',76);
INSERT INTO "outbox" VALUES(66,1,'outcome',0,'{"replaces": 75, "briefing": null}',44,11,16,NULL,0,'2026-03-11 23:05:00.000000',75);
INSERT INTO "outbox" VALUES(67,1,'outcome',0,'{"replaces": 76, "briefing": null}',45,4,17,NULL,0,'2026-03-11 23:05:00.000000',76);
INSERT INTO "outbox" VALUES(68,1,'say',0,'{}',45,4,NULL,NULL,0,'2026-03-11 23:05:00.000000',78);
INSERT INTO "outbox" VALUES(69,1,'ring',1,'{"at": "2026-03-12T00:00:00+00:00"}',NULL,8,18,NULL,0,'2026-03-12 00:00:00.000000',79);
INSERT INTO "outbox" VALUES(70,1,'ring',1,'{"at": "2026-03-12T01:00:00+00:00"}',NULL,3,19,NULL,0,'2026-03-12 01:00:00.000000',80);
INSERT INTO "outbox" VALUES(71,2,'alert',0,'{"news": "unanswered", "due": "2026-03-12T00:00:00+00:00", "is_alert": true}',NULL,8,NULL,NULL,0,'2026-03-12 01:00:00.000000',7);
INSERT INTO "outbox" VALUES(72,1,'ring',1,'{"at": "2026-03-12T02:00:00+00:00"}',NULL,13,20,NULL,0,'2026-03-12 02:00:00.000000',81);
INSERT INTO "outbox" VALUES(73,1,'ring',1,'{"at": "2026-03-12T10:30:00+00:00"}',NULL,10,21,NULL,0,'2026-03-12 10:30:00.000000',82);
INSERT INTO "outbox" VALUES(74,1,'ring',1,'{"at": "2026-03-12T11:00:00+00:00"}',NULL,4,22,NULL,0,'2026-03-12 11:00:00.000000',83);
INSERT INTO "outbox" VALUES(75,1,'ring',1,'{"at": "2026-03-12T11:30:00+00:00"}',NULL,2,23,NULL,0,'2026-03-12 11:30:00.000000',84);
INSERT INTO "outbox" VALUES(76,1,'outcome',0,'{"replaces": 83, "briefing": null}',46,4,22,NULL,0,'2026-03-12 11:35:00.000000',83);
INSERT INTO "outbox" VALUES(77,1,'say',0,'{}',47,NULL,NULL,NULL,0,'2026-03-12 11:35:00.000000',86);
INSERT INTO "outbox" VALUES(78,1,'say',0,'{}',48,12,NULL,NULL,0,'2026-03-12 11:35:00.000000',86);
INSERT INTO "outbox" VALUES(79,1,'say',0,'{}',49,2,NULL,NULL,0,'2026-03-12 11:35:00.000000',88);
INSERT INTO "outbox" VALUES(80,1,'say',0,'{}',50,5,NULL,NULL,0,'2026-03-12 11:35:00.000000',90);
INSERT INTO "outbox" VALUES(81,1,'say',0,'{}',51,5,NULL,NULL,0,'2026-03-12 11:35:00.000000',92);
INSERT INTO "outbox" VALUES(82,1,'say',0,'{}',52,8,NULL,NULL,0,'2026-03-12 11:35:00.000000',94);
INSERT INTO "outbox" VALUES(83,1,'say',0,'{}',53,NULL,NULL,NULL,0,'2026-03-12 11:35:00.000000',96);
INSERT INTO "outbox" VALUES(84,1,'say',0,'{}',54,NULL,NULL,NULL,0,'2026-03-12 11:35:00.000000',98);
INSERT INTO "outbox" VALUES(85,1,'say',0,'{}',55,NULL,NULL,NULL,0,'2026-03-12 11:35:00.000000',100);
INSERT INTO "outbox" VALUES(86,1,'say',0,'{}',56,NULL,NULL,NULL,0,'2026-03-12 11:35:00.000000',102);
INSERT INTO "outbox" VALUES(87,1,'outcome',0,'{"replaces": 84, "briefing": null}',57,2,23,NULL,0,'2026-03-12 11:35:00.000000',84);
INSERT INTO "outbox" VALUES(88,1,'say',0,'{}',57,2,NULL,NULL,0,'2026-03-12 11:35:00.000000',104);
INSERT INTO "outbox" VALUES(89,1,'ring',1,'{"at": "2026-03-12T12:00:00+00:00"}',NULL,1,27,NULL,0,'2026-03-12 12:00:00.000000',105);
INSERT INTO "outbox" VALUES(90,1,'outcome',0,'{"replaces": 82, "briefing": null}',58,10,21,NULL,0,'2026-03-12 12:05:00.000000',82);
INSERT INTO "outbox" VALUES(91,1,'say',0,'{}',59,NULL,NULL,NULL,0,'2026-03-12 12:05:00.000000',107);
INSERT INTO "outbox" VALUES(92,1,'say',0,'{}',60,16,NULL,NULL,0,'2026-03-12 12:05:00.000000',107);
INSERT INTO "outbox" VALUES(93,1,'say',0,'{}',61,NULL,NULL,NULL,0,'2026-03-12 12:05:00.000000',109);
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
	wake_at DATETIME, "plan" JSON, amounts JSON DEFAULT '[]' NOT NULL, skips JSON DEFAULT '[]' NOT NULL, made_up JSON DEFAULT '[]' NOT NULL, ceiling JSON,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "reminders" VALUES(1,'4af1e0df66cb48af86a4357214aab266',1001,1,'2026-03-10 18:00:00.000000','prednisolone','plain',NULL,'{}','2026-03-11T08:00:00','America/New_York',1,'FREQ=DAILY;COUNT=8','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 12:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 12:00:00.000000','2026-03-13 12:00:00.000000','{"stages": [{"count": 2, "amount": "40mg", "rule": null, "break_days": 0}, {"count": 3, "amount": "30mg", "rule": null, "break_days": 0}, {"count": 3, "amount": "20mg", "rule": null, "break_days": 0}], "cycles": false, "begun": 0}','[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(2,'386c1af024ab47158e43f5f4ecf1acc4',1001,1,'2026-03-10 18:00:00.000000','sertraline 50mg','plain',NULL,'{}','2026-03-11T07:30:00','America/New_York',1,'FREQ=DAILY','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 11:30:00.000000','2026-03-12 11:35:00.000000','active','2026-03-12 14:35:00.000000','2026-03-12 14:35:00.000000',NULL,'[{"start": "2026-03-12T00:00:00", "amount": "75 mg"}, {"start": "2026-03-16T00:00:00", "amount": "100 mg"}]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(3,'e91e595c0e494ab88b591ff2738aea8c',1001,1,'2026-03-10 18:00:00.000000','estradiol','plain',NULL,'{}','2026-03-10T21:00:00','America/New_York',1,'FREQ=DAILY','[]',17,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 01:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 01:00:00.000000','2026-03-13 01:00:00.000000','{"stages": [{"count": 21, "amount": null, "rule": null, "break_days": 7}], "cycles": true, "begun": 17}','[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(4,'98f10abb76374abf82705d9153b7f02c',1001,1,'2026-03-10 18:00:00.000000','amoxicillin 5 ml','plain',NULL,'{}','2026-03-10T19:00:00','America/New_York',1,'FREQ=DAILY;BYHOUR=7,19;BYMINUTE=0;COUNT=9','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 11:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-12 23:00:00.000000','2026-03-12 23:00:00.000000',NULL,'[]','[]','[0]',NULL);
INSERT INTO "reminders" VALUES(5,'30df75028b6646aca3dc213ac1a56c93',1001,1,'2026-03-10 18:00:00.000000','vitamin','plain',NULL,'{}','2026-03-11T12:00:00','America/New_York',1,'FREQ=DAILY','["2026-03-12T16:00:00+00:00"]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 16:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 16:00:00.000000','2026-03-13 16:00:00.000000',NULL,'[]','[{"start": "2026-03-16T00:00:00", "end": "2026-03-19T00:00:00", "is_pause": false}]','[]',NULL);
INSERT INTO "reminders" VALUES(6,'47aee480d0df45a38fc7e0b38b38efd5',1001,1,'2026-03-10 18:00:00.000000','iron','plain',NULL,'{}','2026-03-11T13:00:00','America/New_York',1,'FREQ=DAILY','[]',0,NULL,'[]','user','2026-03-16 04:00:00.000000',NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','paused','2026-03-11 17:00:00.000000','2026-03-16 04:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(7,'c8ed208f57054873a6acfdf1f29c4e4b',1001,1,'2026-03-10 18:00:00.000000','gym','plain',NULL,'{}','2026-03-16T18:00:00','America/New_York',1,'FREQ=WEEKLY;BYDAY=MO','[]',0,NULL,'[]','user',NULL,NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','paused','2026-03-16 22:00:00.000000',NULL,NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(8,'2e8743db5bc44052a1db679f2c3d6ab8',1001,1,'2026-03-10 18:00:00.000000','insulin','plain',NULL,'{}','2026-03-10T20:00:00','America/New_York',1,'FREQ=DAILY','["2026-03-15T00:00:00+00:00"]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 00:00:00.000000','2026-03-12 11:35:00.000000','active','2026-03-13 00:00:00.000000','2026-03-13 00:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(9,'1ac76aec35654b40ab15216f95517dc2',1001,1,'2026-03-10 18:00:00.000000','water the plants','plain',NULL,'{}','2026-03-14T09:00:00','America/New_York',1,'FREQ=DAILY;INTERVAL=3;X-FROM=DONE','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 12:05:00.000000','2026-03-11 12:05:00.000000','active','2026-03-14 13:00:00.000000','2026-03-14 13:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(10,'bece2b0798de40c2a1e7db36dc87bc6d',1001,1,'2026-03-10 18:00:00.000000','metformin 2 tablets','plain',NULL,'{}','2026-03-11T06:30:00','America/New_York',1,'FREQ=DAILY','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 10:30:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 10:30:00.000000','2026-03-13 10:30:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(11,'7e20e8d850c04bae90c05f1b903bfe35',1001,1,'2026-03-10 18:00:00.000000','metformin 1 tablet','plain',NULL,'{}','2026-03-10T18:30:00','America/New_York',1,'FREQ=DAILY','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 22:30:00.000000','2026-03-10 18:00:00.000000','active','2026-03-12 22:30:00.000000','2026-03-12 22:30:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(12,'813a1c3ba46c472d84d10bf7a80c8256',1001,1,'2026-03-10 18:00:00.000000','ibuprofen 400mg','as_needed',NULL,'{}','2026-03-10T18:00:00+00:00','America/New_York',0,NULL,'[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','active',NULL,NULL,NULL,'[]','[]','[]','{"gap_seconds": 21600, "most": 1200.0, "unit": "mg"}');
INSERT INTO "reminders" VALUES(13,'d4ef1fbfce794c4e82a075f4d8dbb43f',1001,1,'2026-03-10 18:00:00.000000','ibuprofen 200mg','plain',NULL,'{}','2026-03-10T22:00:00','America/New_York',1,'FREQ=DAILY','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 02:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-13 02:00:00.000000','2026-03-13 02:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(14,'02c4d07cdb6b4f88945a30f0264e2957',1001,1,'2026-03-10 18:00:00.000000','bins','plain',NULL,'{}','2026-03-10T17:00:00','America/New_York',1,'FREQ=WEEKLY;BYDAY=TU,WE','[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-11 21:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-17 21:00:00.000000','2026-03-17 21:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(15,'f25411e71b264b5a976c6084408d5f7a',1001,1,'2026-03-10 18:00:00.000000','dentist','plain',NULL,'{}','2026-03-20T15:00:00','America/New_York',1,NULL,'[]',0,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-10 18:00:00.000000','2026-03-10 18:00:00.000000','active','2026-03-20 19:00:00.000000','2026-03-20 19:00:00.000000',NULL,'[]','[]','[]',NULL);
INSERT INTO "reminders" VALUES(16,'889e7c2a02514b388ee5bfd300bda2e0',1001,1,'2026-03-10 18:00:00.000000','take her drops','plain',NULL,'{}','2026-03-12T10:00:00','America/New_York',1,'FREQ=DAILY','[]',1,NULL,'[]',NULL,NULL,NULL,NULL,'2026-03-12 12:05:00.000000','2026-03-12 12:05:00.000000','active','2026-03-12 14:00:00.000000','2026-03-12 14:00:00.000000',NULL,'[]','[]','[]',NULL);
CREATE TABLE shares (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	link_id INTEGER NOT NULL,
	reminder_id INTEGER NOT NULL,
	set_by_carer BOOLEAN NOT NULL,
	alert_seconds INTEGER,
	since DATETIME NOT NULL,
	watched JSON NOT NULL,
	wake_at DATETIME,
	FOREIGN KEY(link_id) REFERENCES links (id) ON DELETE CASCADE,
	FOREIGN KEY(reminder_id) REFERENCES reminders (id) ON DELETE CASCADE
);
INSERT INTO "shares" VALUES(1,1,8,0,3600,'2026-03-10 18:00:00.000000','{"2026-03-11T00:00:00+00:00": {"ring_at": "2026-03-11T00:00:00+00:00", "told": "done"}, "2026-03-12T00:00:00+00:00": {"ring_at": "2026-03-12T00:00:00+00:00", "told": "unanswered"}, "2026-03-15T00:00:00+00:00": {"ring_at": "2026-03-15T03:00:00+00:00"}}','2026-03-15 04:00:00.000000');
INSERT INTO "shares" VALUES(2,1,16,1,NULL,'2026-03-10 18:00:00.000000','{}',NULL);
CREATE TABLE stocks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	chat_id INTEGER NOT NULL,
	user_id BIGINT NOT NULL,
	name TEXT NOT NULL,
	reminder_uids JSON NOT NULL,
	ledger JSON NOT NULL,
	warn_days INTEGER NOT NULL,
	warned JSON,
	wake_at DATETIME,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "stocks" VALUES(1,1,1001,'prednisolone','["4af1e0df66cb48af86a4357214aab266"]','[{"at": "2026-03-10T18:00:00+00:00", "quantity": 40.0, "unit": "5mg"}]',7,'{"count": 1, "about": "2026-03-10T18:00:00+00:00 1 7"}','2026-03-14 12:00:00.000000');
INSERT INTO "stocks" VALUES(2,1,1001,'amoxicillin','["98f10abb76374abf82705d9153b7f02c"]','[{"at": "2026-03-10T18:00:00+00:00", "quantity": 150.0, "unit": "ml"}]',7,NULL,NULL);
INSERT INTO "stocks" VALUES(3,1,1001,'metformin','["7e20e8d850c04bae90c05f1b903bfe35", "bece2b0798de40c2a1e7db36dc87bc6d"]','[{"at": "2026-03-10T18:00:00+00:00", "quantity": 40.0, "unit": ""}]',7,NULL,'2026-03-16 22:30:00.000000');
INSERT INTO "stocks" VALUES(4,1,1001,'estradiol','["e91e595c0e494ab88b591ff2738aea8c"]','[{"at": "2026-03-10T18:00:00+00:00", "quantity": 12.0, "unit": ""}, {"at": "2026-03-11T12:05:00+00:00", "quantity": 28.0}]',7,NULL,'2026-04-26 01:00:00.000000');
CREATE TABLE trips (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	chat_id INTEGER NOT NULL,
	user_id BIGINT NOT NULL,
	zone TEXT NOT NULL,
	first_day TEXT NOT NULL,
	last_day TEXT NOT NULL,
	home TEXT,
	wake_at DATETIME NOT NULL,
	FOREIGN KEY(chat_id) REFERENCES chats (id) ON DELETE CASCADE,
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "trips" VALUES(1,1,1001,'America/Chicago','2026-03-17','2026-03-18',NULL,'2026-03-17 04:00:00.000000');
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
CREATE INDEX holds_by_member ON holds (chat_id, user_id);
CREATE INDEX trips_by_wake ON trips (wake_at);
CREATE INDEX trips_by_user ON trips (user_id);
CREATE UNIQUE INDEX credentials_by_digest ON credentials (digest);
CREATE INDEX stocks_by_wake ON stocks (wake_at);
CREATE INDEX stocks_by_chat ON stocks (chat_id);
CREATE INDEX links_by_person ON links (person_id);
CREATE INDEX links_by_carer ON links (carer_id);
CREATE INDEX shares_by_wake ON shares (wake_at);
CREATE UNIQUE INDEX shares_by_reminder ON shares (reminder_id, link_id);
CREATE INDEX shares_by_link ON shares (link_id);
CREATE UNIQUE INDEX invitations_by_digest ON invitations (digest);
CREATE INDEX invitations_by_user ON invitations (user_id);
CREATE INDEX occurrences_by_answer ON occurrences (reminder_id, answered_at) WHERE answered_at IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chats',2);
INSERT INTO "sqlite_sequence" VALUES('inbox',61);
INSERT INTO "sqlite_sequence" VALUES('journal',67);
INSERT INTO "sqlite_sequence" VALUES('outbox',93);
INSERT INTO "sqlite_sequence" VALUES('invitations',1);
INSERT INTO "sqlite_sequence" VALUES('links',1);
INSERT INTO "sqlite_sequence" VALUES('reminders',16);
INSERT INTO "sqlite_sequence" VALUES('shares',2);
INSERT INTO "sqlite_sequence" VALUES('occurrences',27);
INSERT INTO "sqlite_sequence" VALUES('stocks',4);
INSERT INTO "sqlite_sequence" VALUES('trips',1);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
COMMIT;
