PRAGMA application_id = 1198675820;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE attempts (         -- never deleted
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,       -- of all its files
    signature TEXT NOT NULL,    -- tells without reading them that the files are unchanged
    origin TEXT NOT NULL,
    received TEXT NOT NULL,
    contents TEXT NOT NULL      -- JSON: file names and digests, or why no file could be taken
);
INSERT INTO "attempts" VALUES(1,'ann','862696ae6705d28d2b3ee5bc83a51559cf133e974774bb7ede99a0e0b2bb0241','6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b','work.py','2027-01-02T09:10:10+00:00','{"filename":"work.py","file":"6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b","extras":{},"refusal":""}');
INSERT INTO "attempts" VALUES(2,'bob','0f5a1bd762967cbc6ea39bca04479833b99dbbdd901bdffe1c9ae552ebcbc5f0','9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4','work.py','2027-01-02T09:10:10+00:00','{"filename":"work.py","file":"9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4","extras":{},"refusal":""}');
INSERT INTO "attempts" VALUES(3,'dee','0f5a1bd762967cbc6ea39bca04479833b99dbbdd901bdffe1c9ae552ebcbc5f0','9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4','work.py','2027-01-02T09:10:10+00:00','{"filename":"work.py","file":"9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4","extras":{},"refusal":""}');
INSERT INTO "attempts" VALUES(4,'ann','a30d1141e754f656f0cf1b74b216fc1aee8c1659e52632c7a8ca3f5c97d4e755','d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35','work.py','2027-01-02T09:10:10+00:00','{"filename":"work.py","file":"d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35","extras":{},"refusal":""}');
CREATE TABLE facts (            -- about the class as a whole
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL         -- JSON
);
INSERT INTO "facts" VALUES('assignment','{"topic":"averages","title":"Averages","course":"/nonexistent","edition":{"digest":"digest","seed":7,"lang":"en","version":"0.1.0"},"exercises":[{"name":"mean","points":2.0},{"name":"median","points":4.0}],"questions":[{"name":"why","points":4.0,"prompt":"Why is the mean not robust?","model_answer":"One value can move it without bound.","rubric":[{"points":3.0,"text":"names outliers"},{"points":1.0,"text":"gives an example"}]}],"secret":"secret"}');
INSERT INTO "facts" VALUES('attendance','{"missing":["Cy Park (3)"],"unlisted":[],"problems":[]}');
CREATE TABLE files (            -- every file as it was received, once
    digest TEXT PRIMARY KEY,    -- SHA-256
    content BLOB NOT NULL
);
INSERT INTO "files" VALUES('6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b',X'31');
INSERT INTO "files" VALUES('9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4',X'78203D20310A');
INSERT INTO "files" VALUES('d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35',X'32');
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    item TEXT NOT NULL,
    old REAL,
    new REAL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    why TEXT NOT NULL,
    cause TEXT NOT NULL CHECK (cause IN ('grade', 'regrade', 'mark'))
);
INSERT INTO "history" VALUES(1,'ann','mean',NULL,0.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(2,'ann','median',NULL,4.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(3,'ann','why',NULL,0.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(4,'ann','',NULL,4.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(5,'bob','mean',NULL,2.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(6,'bob','median',NULL,0.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(7,'bob','why',NULL,0.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(8,'bob','',NULL,2.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(9,'dee','',NULL,NULL,'grader (run by teacher)','2027-01-02T09:10:10+00:00','graded','grade');
INSERT INTO "history" VALUES(10,'ann','mean',0.0,2.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','a new submission','regrade');
INSERT INTO "history" VALUES(11,'ann','',4.0,6.0,'grader (run by teacher)','2027-01-02T09:10:10+00:00','a new submission','regrade');
INSERT INTO "history" VALUES(12,'ann','',6.0,5.4,'grader (run by teacher)','2027-01-02T09:10:10+00:00','the deadline or the time handed in changed','regrade');
INSERT INTO "history" VALUES(13,'ann','why',0.0,3.0,'Kim','2027-01-02T09:10:10+00:00','marked','mark');
INSERT INTO "history" VALUES(14,'ann','',5.4,8.1,'Kim','2027-01-02T09:10:10+00:00','marked','mark');
INSERT INTO "history" VALUES(15,'bob','why',0.0,2.0,'Kim','2027-01-02T09:10:10+00:00','marked','mark');
INSERT INTO "history" VALUES(16,'bob','',2.0,4.0,'Kim','2027-01-02T09:10:10+00:00','marked','mark');
INSERT INTO "history" VALUES(17,'dee','',NULL,5.0,'Kim','2027-01-02T09:10:10+00:00','Graded from a printout.','mark');
CREATE TABLE marks (            -- never deleted; a later mark names those that it replaces
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,    -- random, and the same in every copy of the gradebook
    student TEXT NOT NULL REFERENCES students,
    item TEXT NOT NULL,         -- an exercise, a written answer, or '' for the total
    role TEXT NOT NULL CHECK (role IN ('in force', 'rival', 'replaced')),
    replaces TEXT NOT NULL,     -- JSON: ids
    mark TEXT NOT NULL          -- JSON
);
INSERT INTO "marks" VALUES(1,'e99028bebf03f79cbafb8b3b','ann','why','in force','[]','{"id":"e99028bebf03f79cbafb8b3b","points":3,"by":"Kim","at":"2027-01-02T09:10:10Z","basis":"057cdafa521d6225","ticks":[0],"rubric":["names outliers"],"comment":"Give an example.","reason":""}');
INSERT INTO "marks" VALUES(2,'0a94e8767d41df3a13af589b','bob','why','in force','[]','{"id":"0a94e8767d41df3a13af589b","points":2,"by":"Kim","at":"2027-01-02T09:10:10Z","basis":"057cdafa521d6225","ticks":[],"rubric":[],"comment":"","reason":""}');
INSERT INTO "marks" VALUES(3,'44998efe279a73717a456310','bob','why','rival','[]','{"id":"44998efe279a73717a456310","points":1,"by":"Lee","at":"2027-01-02T09:10:10Z","basis":"057cdafa521d6225","ticks":[],"rubric":[],"comment":"","reason":""}');
INSERT INTO "marks" VALUES(4,'fe4c01835b8af7c13b73ccfe','dee','','in force','[]','{"id":"fe4c01835b8af7c13b73ccfe","points":5,"by":"Kim","at":"2027-01-02T09:10:10Z","basis":"4230160da4afa1b7","ticks":[],"rubric":[],"comment":"","reason":"Graded from a printout."}');
CREATE TABLE results (
    student TEXT PRIMARY KEY REFERENCES students,
    attempt INTEGER NOT NULL REFERENCES attempts,  -- the one that was graded
    edition TEXT NOT NULL,      -- JSON: the topic's digest, the seed, the language and our version
    faulty INTEGER NOT NULL,    -- holds a grader's fault, so the next run tries again
    result TEXT NOT NULL        -- JSON
);
INSERT INTO "results" VALUES('bob',2,'{"digest":"digest","seed":7,"lang":"en","version":"0.1.0"}',0,'{"student":"bob","status":"graded","max_score":10.0,"exercises":[{"name":"mean","verdict":"passed","score":2.0,"max_score":2.0,"message":"","hint":null,"cause":"","behaviour":"","checks":[],"evidence":null,"helped_by":[],"answer":null,"code":""},{"name":"median","verdict":"wrong","score":0.0,"max_score":4.0,"message":"median([9, 1, 4]) gave 1, and should give 4.","hint":"Sort first.","cause":"unsorted","behaviour":"","checks":[{"title":"Odd length","points":4.0,"verdict":"wrong","message":"","name":"test_odd","hidden":false}],"evidence":{"call":"median([9, 1, 4])","arguments":[{"text":"[9, 1, 4]","label":"xs","kind":"","rows":[],"marked":[]}],"got":{"text":"1","label":"","kind":"","rows":[],"marked":[]},"expected":{"text":"4","label":"","kind":"","rows":[],"marked":[]},"printed":"","place":{"line":2,"text":"return xs[1]","cell":3,"file":""},"picture":"","random":false},"helped_by":[],"answer":null,"code":"def median(xs):\n    return xs[1]"},{"name":"why","verdict":"needs_marking","score":0.0,"max_score":4.0,"message":"","hint":null,"cause":"","behaviour":"","checks":[],"evidence":null,"helped_by":[],"answer":"Outliers pull it.","code":""}],"message":"","notes":[]}');
INSERT INTO "results" VALUES('dee',3,'{"digest":"digest","seed":7,"lang":"en","version":"0.1.0"}',0,'{"student":"dee","status":"unreadable","max_score":10.0,"exercises":[],"message":"The file is empty.","notes":[]}');
INSERT INTO "results" VALUES('ann',4,'{"digest":"digest","seed":7,"lang":"en","version":"0.1.0"}',0,'{"student":"ann","status":"graded","max_score":10.0,"exercises":[{"name":"mean","verdict":"passed","score":2.0,"max_score":2.0,"message":"","hint":null,"cause":"","behaviour":"","checks":[],"evidence":null,"helped_by":[],"answer":null,"code":""},{"name":"median","verdict":"passed","score":4.0,"max_score":4.0,"message":"","hint":null,"cause":"","behaviour":"","checks":[],"evidence":null,"helped_by":[],"answer":null,"code":""},{"name":"why","verdict":"needs_marking","score":0.0,"max_score":4.0,"message":"","hint":null,"cause":"","behaviour":"","checks":[],"evidence":null,"helped_by":[],"answer":"Outliers pull it.","code":""}],"message":"","notes":[]}');
CREATE TABLE scores (           -- worked out from the tables above whenever they change
    student TEXT NOT NULL REFERENCES students,
    item TEXT NOT NULL,
    score REAL,
    state TEXT NOT NULL,
    blank INTEGER NOT NULL,
    PRIMARY KEY (student, item)
) WITHOUT ROWID;
INSERT INTO "scores" VALUES('ann','',8.1,'unmarked',0);
INSERT INTO "scores" VALUES('ann','mean',2.0,'unmarked',0);
INSERT INTO "scores" VALUES('ann','median',4.0,'unmarked',0);
INSERT INTO "scores" VALUES('ann','why',3.0,'marked',0);
INSERT INTO "scores" VALUES('bob','',4.0,'unmarked',0);
INSERT INTO "scores" VALUES('bob','mean',2.0,'unmarked',0);
INSERT INTO "scores" VALUES('bob','median',0.0,'unmarked',0);
INSERT INTO "scores" VALUES('bob','why',2.0,'conflict',0);
INSERT INTO "scores" VALUES('dee','',5.0,'marked',0);
CREATE TABLE students (
    student TEXT PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,  -- the one that counts
    person TEXT NOT NULL,       -- JSON: what the download says
    roster_name TEXT NOT NULL DEFAULT '',
    lateness TEXT NOT NULL DEFAULT 'null',  -- JSON
    report TEXT NOT NULL,       -- the file's name in reports/
    report_key TEXT NOT NULL UNIQUE,  -- that name as a disk that ignores case sees it
    published INTEGER           -- the report's size in bytes; NULL while it is out of date
);
INSERT INTO "students" VALUES('ann',4,'{"student":"ann","name":"","lms":"canvas","ids":{"id":"1"},"origin":"work.py","submitted":"2031-03-05T00:59:00+08:00","notes":[]}','Ann Lin','{"due":"2031-03-04T23:59:00+08:00","submitted":"2031-03-05T00:59:00+08:00","minutes":60.0,"days":1,"percent":10.0}','ann.html','ann.html',NULL);
INSERT INTO "students" VALUES('bob',2,'{"student":"bob","name":"","lms":"","ids":{},"origin":"work.py","submitted":null,"notes":[]}','','null','bob.html','bob.html',NULL);
INSERT INTO "students" VALUES('dee',3,'{"student":"dee","name":"","lms":"","ids":{},"origin":"work.py","submitted":null,"notes":[]}','','null','dee.html','dee.html',NULL);
CREATE INDEX attempts_by_student ON attempts (student);
CREATE INDEX marks_by_student ON marks (student, item);
CREATE INDEX history_by_student ON history (student);
COMMIT;
