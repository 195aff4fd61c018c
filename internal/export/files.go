package export

import (
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// fileFormat is an encoding of the finding files, named by its extension.
type fileFormat string

// formatJSONLines is byte-exact; CSV is for spreadsheets.
const (
	formatJSONLines fileFormat = "jsonl"
	formatCSV       fileFormat = "csv"
)

// findingFile is one finding file in one format.
type findingFile struct {
	table  table
	format fileFormat
	roles  fileRoles
}

// table is a file's content. columns names, in order, the cells that lines writes to CSV.
type table struct {
	name    string
	columns []string
	lines   func(*encoder, *recon.Finding)
}

// fileRoles are the roles that the files have columns for.
type fileRoles struct {
	// inRow are those that a Row holds.
	inRow, changeable recon.Roles
	// money lists the custom roles that are numbers.
	money recon.Roles
}

var (
	mismatchColumns    = []string{"event_id", "kind", "sender_version", "sender_status", "receiver_version", "receiver_status"}
	otherPeriodColumns = []string{
		"event_id", "in_window", "sender_occurred_at", "sender_status", "sender_amount_minor", "sender_currency",
		"receiver_occurred_at", "receiver_status", "receiver_amount_minor", "receiver_currency",
	}
	deliveryColumns = []string{"delivery_class", "attempts", "last_attempted_at", "last_http_status", "last_error"}
)

func tables(roles fileRoles) []table {
	return []table{
		{"missing", append(roles.rowColumns("conflict"), deliveryColumns...), missingLines},
		{"rekeyed", roles.rowColumns("conflict", "arrived_as"), rekeyedLines},
		{"unproven", append(roles.rowColumns("conflict", "reason"), deliveryColumns...), unprovenLines},
		{"extra", roles.rowColumns("replay_of"), extraLines},
		{"duplicates", []string{"side", "event_id", "status_version", "copies", "payloads"}, duplicateLines},
		{"status_mismatch", slices.Concat(mismatchColumns, deliveryColumns), mismatchLines},
		{"changed", roles.changedColumns(), changedLines},
		{"other_period", otherPeriodColumns, otherPeriodLines},
	}
}

// findingFiles lists the finding files of an export of a pair with these roles.
func findingFiles(list recon.RoleList) []findingFile {
	inRow := without(list.Names(), recon.EventID, recon.Amount)
	roles := fileRoles{inRow, without(inRow, recon.StatusVersion, recon.Status, recon.RecordedAt), list.CustomMoney()}
	var files []findingFile
	for _, t := range tables(roles) {
		files = append(files, findingFile{t, formatJSONLines, roles}, findingFile{t, formatCSV, roles})
	}
	return files
}

// Name is the file's name, such as missing.jsonl.
func (f findingFile) Name() string { return f.table.name + "." + string(f.format) }

// Header is what the file holds when it has no rows.
func (f findingFile) Header() string {
	if f.format == formatCSV {
		return strings.Join(f.table.columns, ",") + "\n"
	}
	return ""
}

// Encoder returns a function that gives a finding's lines in this file, if it
// has any. The bytes are valid until the next call.
func (f findingFile) Encoder() func(*recon.Finding) (text []byte, rows uint64) {
	e := &encoder{csv: f.format == formatCSV, fileRoles: f.roles}
	return func(finding *recon.Finding) ([]byte, uint64) {
		e.buf, e.rows = e.buf[:0], 0
		f.table.lines(e, finding)
		return e.buf, e.rows
	}
}

func missingLines(e *encoder, f *recon.Finding) {
	if f.Is(recon.Missing) {
		undeliveredLines(e, f)
	}
}

func rekeyedLines(e *encoder, f *recon.Finding) {
	if f.Is(recon.Rekeyed) {
		undeliveredLines(e, f)
	}
}

func unprovenLines(e *encoder, f *recon.Finding) {
	if f.Is(recon.Unproven) {
		undeliveredLines(e, f)
	}
}

func undeliveredLines(e *encoder, f *recon.Finding) {
	for i := range f.Lost {
		row := &f.Lost[i]
		e.begin()
		e.text("event_id", f.ID)
		rowFields(e, row)
		e.flag("conflict", slices.ContainsFunc(f.Repeats, func(r recon.Repeat) bool {
			return r.Payloads > 1 && r.Version.Compare(row.Version) == 0
		}))
		if f.Is(recon.Unproven) {
			e.text("reason", string(f.Unproven))
		}
		if f.Twin != nil {
			e.text("arrived_as", f.Twin.ID)
		} else {
			deliveryFields(e, f.Delivery)
		}
		e.end()
	}
}

// rowFields adds the side's own word for a mapped status, except to CSV, whose columns are fixed.
func rowFields(e *encoder, row *recon.Row) {
	e.roles(row, e.inRow)
	if row.StatusMapped && !e.csv {
		e.text("stored_status", row.StoredStatus)
	}
}

// deliveryFields keeps an attempt that got no answer, "", apart from no attempt, null.
func deliveryFields(e *encoder, d *recon.Delivery) {
	if d == nil {
		e.null("delivery_class")
		e.null("attempts")
	} else {
		e.text("delivery_class", string(d.Class))
		e.count("attempts", d.Attempts)
	}
	if d == nil || d.Attempts == 0 {
		e.null("last_attempted_at")
		e.null("last_http_status")
		e.null("last_error")
		return
	}
	e.time("last_attempted_at", d.Last.At)
	e.text("last_http_status", d.Last.Answer)
	e.text("last_error", d.Last.Error)
}

func extraLines(e *encoder, f *recon.Finding) {
	if f.Extra == nil {
		return
	}
	e.begin()
	e.text("event_id", f.ID)
	rowFields(e, f.Extra)
	if f.ReplayOf == "" {
		e.null("replay_of")
	} else {
		e.text("replay_of", f.ReplayOf)
	}
	if f.Unrecorded && !e.csv {
		e.text("reason", "earlier_stage")
	}
	e.end()
}

func duplicateLines(e *encoder, f *recon.Finding) {
	for _, repeat := range f.Repeats {
		e.begin()
		e.text("side", string(repeat.Side))
		e.text("event_id", f.ID)
		e.version("status_version", repeat.Version)
		e.count("copies", repeat.Copies)
		e.count("payloads", repeat.Payloads)
		e.end()
	}
}

func mismatchLines(e *encoder, f *recon.Finding) {
	if f.Mismatch == nil {
		return
	}
	rows := &f.Mismatch.Rows
	e.begin()
	e.text("event_id", f.ID)
	e.text("kind", string(f.Mismatch.Kind))
	e.version("sender_version", rows.Sender.Version)
	e.text("sender_status", rows.Sender.Status)
	e.version("receiver_version", rows.Receiver.Version)
	e.text("receiver_status", rows.Receiver.Status)
	deliveryFields(e, f.Delivery)
	e.end()
}

func changedLines(e *encoder, f *recon.Finding) {
	for i := range f.Changes {
		change := &f.Changes[i]
		e.begin()
		e.text("event_id", f.ID)
		e.version("status_version", change.Rows.Sender.Version)
		e.names("fields", change.Fields)
		if e.csv {
			changedCells(e, change)
		} else {
			e.object("sender", &change.Rows.Sender, change.Fields)
			e.object("receiver", &change.Rows.Receiver, change.Fields)
		}
		e.end()
	}
}

func otherPeriodLines(e *encoder, f *recon.Finding) {
	if f.OtherPeriod == nil {
		return
	}
	e.begin()
	e.text("event_id", f.ID)
	e.text("in_window", string(f.OtherPeriod.Side))
	for _, side := range recon.BothSides {
		row, prefix := f.OtherPeriod.Rows.Of(side), string(side)+"_"
		e.time(prefix+"occurred_at", row.OccurredAt)
		e.text(prefix+"status", row.Status)
		e.amount(prefix+"amount_minor", row.Amount)
		e.text(prefix+"currency", row.Currency)
	}
	e.end()
}

// changedCells flattens the two objects: a pair of columns for each role, filled where it differs.
func changedCells(e *encoder, change *recon.Change) {
	for _, role := range e.changeable {
		for _, side := range recon.BothSides {
			if change.Fields.Has(role) {
				e.role(change.Rows.Of(side), role)
			} else {
				e.null(string(role))
			}
		}
	}
}

func (r fileRoles) changedColumns() []string {
	columns := []string{"event_id", "status_version", "fields"}
	for _, role := range r.changeable {
		columns = append(columns, "sender_"+string(role), "receiver_"+string(role))
	}
	return columns
}

func (r fileRoles) rowColumns(more ...string) []string {
	columns := []string{"event_id"}
	for _, role := range r.inRow {
		columns = append(columns, string(role))
	}
	return append(columns, more...)
}

func without(roles recon.Roles, unwanted ...recon.Role) recon.Roles {
	return slices.DeleteFunc(slices.Clone(roles), recon.Roles(unwanted).Has)
}
