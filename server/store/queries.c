#include "server/store/db.h"

#include <errno.h>
#include <stdlib.h>

static bool usable(const Db *db) {
    errno = 0;
    return db && run_ok(db->run);
}

bool db_script(Db *db, const char *sql) {
    return usable(db) && db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(Db *db, const char *sql) {
    size_t i = 0;
    while (i + 1 < DB_STATEMENTS && db->prepared[i].sql && db->prepared[i].sql != sql) {
        i++;
    }
    if (db->prepared[i].sql != sql) {
        sqlite3_finalize(db->prepared[i].statement);
        int status =
            sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &db->prepared[i].statement, NULL);
        db->prepared[i].sql = db_check(db, status) ? sql : NULL;
    }
    return db->prepared[i].statement;
}

static int bind_value(sqlite3_stmt *statement, int index, Value value) {
    if (!value.pointer) {
        return sqlite3_bind_null(statement, index);
    }
    if (value.kind == VALUE_JSON) {
        char *text = json_dumps(value.pointer, JSON_COMPACT);
        return text ? sqlite3_bind_text(statement, index, text, -1, free) : SQLITE_NOMEM;
    }
    return value.kind == VALUE_INTEGER ? sqlite3_bind_int64(statement, index, value.number)
           : value.kind == VALUE_TEXT
               ? sqlite3_bind_text(statement, index, value.pointer, -1, SQLITE_STATIC)
               : sqlite3_bind_blob(statement, index, value.pointer, (int)value.number, SQLITE_STATIC);
}

sqlite3_stmt *db_bind(Db *db, const char *sql, const Value *values) {
    sqlite3_stmt *statement = usable(db) ? prepare(db, sql) : NULL;
    for (int i = 0; statement && values && values[i].kind != VALUE_END; i++) {
        statement = db_check(db, bind_value(statement, i + 1, values[i])) ? statement : NULL;
    }
    return statement;
}

// Steps to the end, which a statement that writes must reach.
int64_t db_integer(Db *db, const char *sql, const Value *values) {
    sqlite3_stmt *statement = db_bind(db, sql, values);
    if (!statement) {
        return 0;
    }
    int status = sqlite3_step(statement);
    int64_t first = status == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    while (status == SQLITE_ROW) {
        status = sqlite3_step(statement);
    }
    bool ok = db_check(db, status);
    sqlite3_reset(statement);
    return ok ? first : 0;
}

void db_execute(Db *db, const char *sql, const Value *values) {
    db_integer(db, sql, values);
}

static json_t *cell_json(sqlite3_stmt *statement, int column, const char *type) {
    int stored = sqlite3_column_type(statement, column);
    if (stored == SQLITE_NULL) {
        return json_null();
    }
    if (stored == SQLITE_INTEGER) {
        int64_t number = sqlite3_column_int64(statement, column);
        return strcmp(type, "BOOLEAN") == 0 ? json_boolean(number) : json_integer(number);
    }
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return strcasecmp(type, "JSON") == 0 ? json_loads(text, JSON_ALLOW_NUL, NULL) : json_string(text);
}

static json_t *row_json(Db *db, sqlite3_stmt *statement) {
    json_t *row = json_object();
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        const char *name = sqlite3_column_name(statement, column);
        size_t length = strcspn(name, ":");
        const char *type = name[length] ? name + length + 1 : sqlite3_column_decltype(statement, column);
        if (json_object_setn_new(row, name, length, cell_json(statement, column, type ? type : "")) != 0) {
            run_record(db->run, ERROR_IO, 0, "a stored \"%s\" cannot be read; restore a backup", name);
        }
    }
    return row;
}

bool db_each(Db *db, const char *sql, const Value *values, RowVisitor *visit, void *context) {
    sqlite3_stmt *statement = db_bind(db, sql, values);
    if (!statement) {
        return false;
    }
    int status = SQLITE_ROW;
    for (bool more = true; more && (status = sqlite3_step(statement)) == SQLITE_ROW;) {
        json_auto_t *row = row_json(db, statement);
        more = run_ok(db->run) && visit(context, row);
    }
    db_check(db, status);
    sqlite3_reset(statement);
    return run_ok(db->run);
}

static bool keep_first(void *context, json_t *row) {
    *(json_t **)context = json_incref(row);
    return false;
}

json_t *db_row(Db *db, const char *sql, const Value *values) {
    json_t *row = NULL;
    db_each(db, sql, values, keep_first, &row);
    return row;
}

int64_t store_integer(Store *store, Run *run, const char *sql, const Value *values) {
    Db *db = db_borrow(store, run);
    int64_t value = db_integer(db, sql, values);
    db_return(db);
    return value;
}

bool store_each(Store *store, Run *run, const char *sql, const Value *values, RowVisitor *visit, void *context) {
    Db *db = db_borrow(store, run);
    bool ok = db_each(db, sql, values, visit, context);
    db_return(db);
    return ok;
}

json_t *store_row(Store *store, Run *run, const char *sql, const Value *values) {
    json_t *row = NULL;
    store_each(store, run, sql, values, keep_first, &row);
    return row;
}
