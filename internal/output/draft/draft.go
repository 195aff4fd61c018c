// Package draft writes the first config that `whrecon init` proposes.
package draft

import (
	"fmt"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/setup/guess"
)

// Config is a first config for one pair.
type Config struct {
	guess.Mapping
	Name, Zone string
	Tables     recon.Sides[config.Table]
	// Files is nil for a side that is a table.
	Files recon.Sides[*File]
	// Warehouse is the server of the tables that have none of their own in Servers.
	Warehouse Server
	Servers   recon.Sides[Server]
	// Zones has the zone of a table's times that have none, where it has such times.
	Zones recon.Sides[string]
}

// Server is how a config names one. It is zero for none.
type Server struct {
	// DSN holds no secret, and Secretive says that the one which was used did.
	DSN       string
	Secretive bool
}

// DSNVariable names the variable for a side's own DSN.
func DSNVariable(side recon.Side) string { return "WHRECON_" + strings.ToUpper(string(side)) + "_DSN" }

// undecided stands for a required role's column, and is none, so that no drill runs on a blind guess.
const undecided = "CHOOSE_A_COLUMN"

// YAML is the text of the config file.
func (d Config) YAML() []byte {
	var f yamlFile
	f.comment(0, d.Basis()+" `whrecon check` tests them on the data.")
	if d.Warehouse.DSN != "" {
		f.line(0, "warehouse:", "")
		if d.Warehouse.Secretive {
			f.comment(1, "This has no password. Put the whole DSN in "+config.DSNVariable+", which overrides this.")
		}
		f.line(1, "dsn: "+format.YAMLText(d.Warehouse.DSN), "")
	}
	f.comment(0, "store: /var/lib/whrecon  # or s3://BUCKET/PREFIX; run and redeliver need one")
	f.line(0, "pairs:", "")
	f.line(1, "- name: "+format.YAMLText(d.Name), "")
	f.line(2, "timezone: "+format.YAMLText(d.Zone), "what a day means, as in Europe/Berlin")
	var ignored recon.Roles
	for _, i := range d.Ignored {
		f.comment(2, "NOT COMPARED: "+d.WhyIgnored(i))
		ignored = append(ignored, i.Role)
	}
	for _, role := range d.AbsentRoles() {
		f.comment(2, "NOT COMPARED: "+WhyAbsent(role))
	}
	if len(ignored) > 0 {
		f.line(2, "ignore: "+format.YAMLList(ignored), "take a role out once both sides map it")
	}
	f.customRoles(d.Proposals)
	for _, side := range recon.BothSides {
		f.side(side, d)
		f.customColumns(side, d.Proposals)
	}
	return []byte(f.String())
}

// AbsentRoles lists the roles that a verdict is expected to cover, and that neither side has.
func (d Config) AbsentRoles() (roles recon.Roles) {
	for _, role := range (recon.Roles{recon.Status, recon.AmountMinor}) {
		if d.Choice(recon.Sender, role) == nil && d.Choice(recon.Receiver, role) == nil {
			roles = append(roles, role)
		}
	}
	return roles
}

// Choice finds what serves a role, with either kind of amount as amount_minor.
func (d Config) Choice(side recon.Side, role recon.Role) *guess.Choice {
	for _, c := range d.Sides.Of(side).Choices {
		if len(c.SQL) > 0 && (c.Role == role || c.Role == recon.Amount && role == recon.AmountMinor) {
			return &c
		}
	}
	return nil
}

type yamlFile struct{ strings.Builder }

// commentColumn is where the comments after values line up.
const commentColumn = 42

func (f *yamlFile) line(depth int, text, remark string) {
	text = strings.Repeat("  ", depth) + text
	if remark != "" {
		text = format.PadRight(text+"  ", commentColumn) + "# " + format.Escape(remark)
	}
	f.WriteString(text + "\n")
}

func (f *yamlFile) comment(depth int, text string) {
	for _, line := range format.Wrap(format.Escape(text)) {
		f.line(depth, "# "+line, "")
	}
}

func (f *yamlFile) side(side recon.Side, d Config) {
	table, file, server, s := *d.Tables.Of(side), *d.Files.Of(side), *d.Servers.Of(side), *d.Sides.Of(side)
	f.line(2, string(side)+":", "")
	switch {
	case server.Secretive:
		f.line(3, "dsn: {env: "+DSNVariable(side)+"}", server.DSN+", with its password")
	case server.DSN != "":
		f.line(3, "dsn: "+format.YAMLText(server.DSN), "")
	}
	if file != nil {
		f.file(*file, s.Settings)
	} else {
		f.line(3, "table: "+format.YAMLText(table.Typed()), "")
	}
	if zone := *d.Zones.Of(side); zone != "" {
		f.line(3, "timezone: "+format.YAMLText(zone), "the zone that its times without one are in")
	}
	if len(s.Parties) > 0 {
		f.comment(3, "where: "+format.Value(s.Parties[0])+" = 'NAME'  # if other partners share the table")
	}
	f.line(3, "columns:", "")
	for _, c := range s.Choices {
		if c.Doubt != guess.NoDoubt {
			f.comment(4, doubtText(c.Doubt, side))
		}
		text := format.YAMLSQL(c.SQL)
		if c.Lacking() {
			text = undecided
		}
		f.line(4, string(c.Role)+": "+text, commentOn(c))
	}
}

func commentOn(c guess.Choice) string {
	var remarks []string
	switch {
	case c.Lacking():
		remarks = append(remarks, "no column has a matching name")
	case len(c.SQL) == 0:
		return "the column of this name is not used for the role"
	case !c.Exact || c.Doubt != guess.NoDoubt:
		remarks = append(remarks, "guess")
	}
	unit, isMoney := map[recon.Role]string{recon.Amount: "major units, as in 12.50", recon.AmountMinor: "minor units, as in 1250"}[c.Role]
	if isMoney {
		remarks = append(remarks, unit)
	}
	if len(c.Others) > 0 {
		remarks = append(remarks, "or "+format.SomeOf(c.Others, 8))
	}
	return strings.Join(remarks, "; ")
}

var doubtTexts = map[guess.Doubt]string{
	guess.RowID:            "This may only number the table's rows. The key must be an ID that both sides know.",
	guess.ClickAsKey:       "The sides share no event ID, so the click is the key. If a click can convert twice, list a second part.",
	guess.KeyWithinClick:   "A transaction ID is often unique only within its click, so the key has both.",
	guess.CreationTime:     "If this is when the row was written, not when the event happened, add occurred_at to ignore.",
	guess.UnknownTime:      "No column's name suggests an event time. This must be when the event happened.",
	guess.ConvertedTime:    "The column is not a DateTime. It is read as UTC; a number's length decides its unit.",
	guess.OwnClock:         "If each side sets this from its own clock, add status_version to ignore.",
	guess.IntegerMoney:     "An integer is read as minor units. If 12 means 12.00, rename the key to amount.",
	guess.OtherWords:       "One side has numbers and the other words. `whrecon check` proposes a statuses list.",
	guess.NoSharedIDs:      "No column has IDs that the other side has, so only names chose the key. Check that both sides cover the same days.",
	guess.UnknownZone:      "The times have no zone, and the other side's events do not show one. They are read in the pair's; for another, run init with --timezone SIDE=ZONE.",
	guess.WholeMoney:       "Whole numbers in a file are read as major units. If 1250 means 12.50, rename the key to amount_minor.",
	guess.OtherAmounts:     "Most events have another amount on the other side, and no column fits better.",
	guess.UnitPrice:        "This rests on a unit's price, and no event on the other side confirms it.",
	guess.UnnamedMoney:     "No column is named like money. The sides agree in this number; remove it if it is something else.",
	guess.OtherStatuses:    "Most events have another status on the other side. If the words mean the same, map them under statuses; `whrecon check` shows them.",
	guess.CurrencyFromSign: "No column has the currency, so it is what the amounts or their header show.",
	guess.SharedSign:       "Several currencies have the amounts' sign, and this is only the commonest. Correct it if another is meant.",
}

func doubtText(doubt guess.Doubt, side recon.Side) string {
	return strings.ReplaceAll(doubtTexts[doubt], "SIDE", string(side))
}

// WhyIgnored says why a role that one side has is not compared.
func (d Config) WhyIgnored(i guess.Ignored) string {
	dayZone := "UTC"
	if *d.Files.Of(i.Side) != nil {
		dayZone = "its time zone"
	}
	return format.RoleName(i.Role) + ", because " + fmt.Sprintf(map[guess.Reason]string{
		guess.Absent:       "no column was found for it at the %s.",
		guess.ArrivalOnly:  "the %s's only time is when it wrote the row. That time still decides its window.",
		guess.DateOnly:     "the %s has only a date. Drill whole days in " + dayZone + ".",
		guess.Unlike:       "only the %s has it as a number.",
		guess.OtherClock:   "the %s's times are up to a few minutes off. They still decide its window.",
		guess.Contradicted: "the %s has only a unit's price or a fee, which is not the other side's amount.",
		guess.OtherValues:  "no event has the same value at the %s.",
	}[i.Reason], i.Side)
}

// WhyAbsent says why a role that neither side has is not compared.
func WhyAbsent(role recon.Role) string {
	return format.RoleName(role) + ", because no column was found for it on either side."
}

// Doubts gives one that both sides share once.
func (d Config) Doubts() (lines []string) {
	for _, role := range recon.DefaultRoles.Names() {
		var own recon.Sides[guess.Doubt]
		for _, side := range recon.BothSides {
			c := d.Choice(side, role)
			if c != nil && c.Role == role {
				*own.Of(side) = c.Doubt
			}
		}
		for _, side := range recon.BothSides {
			doubt := *own.Of(side)
			switch {
			case doubt == guess.NoDoubt:
			case own.Sender != own.Receiver:
				lines = append(lines, fmt.Sprintf("The %s's %s: %s", side, role, doubtText(doubt, side)))
			case side == recon.Sender:
				lines = append(lines, fmt.Sprintf("%s: %s", role, doubtText(doubt, side)))
			}
		}
	}
	return lines
}
