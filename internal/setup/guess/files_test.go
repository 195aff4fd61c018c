package guess

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// csv previews a file whose lines are separated by " / ".
func csv(t *testing.T, text string, wanted ...string) Input {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, " / ", "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	file := &config.File{}
	previews, err := sheet.Previews(t.Context(), []sheet.Input{{Name: "file.csv", Path: path}}, sheet.Options{Conf: config.Side{File: file}, Zone: time.UTC}, wanted)
	if err != nil {
		t.Fatal(err)
	}
	return Input{File: file, Previews: previews}
}

// receiverOf has the receiver's roles and settings, and the ignored roles that it has.
func receiverOf(m Mapping) string {
	var parts []string
	for _, c := range m.Sides.Receiver.Choices {
		parts = append(parts, fmt.Sprintf("%s=%s", c.Role, c.SQL))
	}
	for _, s := range m.Sides.Receiver.Settings {
		parts = append(parts, s.Key+":"+strings.Join(s.Values, ","))
	}
	for _, i := range m.Ignored {
		if i.Reason != Absent {
			parts = append(parts, "-"+string(i.Role))
		}
	}
	return strings.Join(parts, " ")
}

const sent = "id,conversion_id,click_id,event_time,payout_cents,currency / " +
	"1,k1,c1,2026-03-02 10:00:05,150000,CAD / 2,k2,c2,2026-03-03 11:20:15,250000,CAD / 3,k3,c3,2026-03-04 12:40:25,375000,CAD"

func TestRolesAndSettingsOfAFile(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"a time in parts, and a fee": {
			"Date,Time,TimeZone,Fee,Net,Gross,Transaction ID,Invoice / 03/02/2026,02:00:05,PST,1.00,1499.00,1500.00,T1,k1 / 03/03/2026,03:20:15,PST,1.00,2499.00,2500.00,T2,k2",
			"event_id=[Invoice] occurred_at=[Date Time TimeZone] amount=[Gross] date_order:mdy timezone:America/Los_Angeles"},
		"an abbreviation that the events decide": {
			"ref,at / k1,2026-03-02 18:00:05 CST / k2,2026-03-03 19:20:15 CST",
			"event_id=[ref] occurred_at=[at] timezone:Asia/Shanghai"},
		"an abbreviation that nothing decides": {
			"order id,at / x1,2026-03-02 18:00:05 CST / x2,2026-03-03 19:20:15 CST",
			"event_id=[order id] occurred_at=[at]"},
		"titles, a click's time and thousands": {
			"Отчёт / №;Клик;Когда;Метка;Итог, руб. / 1;02.03.2026 09:11:00;02.03.2026 13:00:05;k2;2.500 / 2;02.03.2026 09:12:00;02.03.2026 13:00:05;k1;1.500 / " +
				"3;02.03.2026 09:13:00;04.03.2026 15:40:25;k3;3.750 / Итого;;;;7.750",
			"event_id=[Метка] occurred_at=[Когда] amount=[Итог, руб.] currency=['RUB'] timezone:Etc/GMT-3 decimal:comma"},
		"a quantity that is always 1": {
			"ref,date,Unit Price,Qty / k1,2026-03-02,1500.00,1 / k2,2026-03-03,2500.00,1",
			"event_id=[ref] occurred_at=[date] amount=[Qty * Unit Price] -occurred_at"},
		"a price that is not the amount": {
			"ref,date,Unit Price,Fee amount / k1,2026-03-02T10:00:05Z,500.00,1.00 / k2,2026-03-03T11:20:15Z,1250.00,1.00",
			"event_id=[ref] occurred_at=[date] -amount_minor"},
		"an amount that is wrong in every event": {
			"ref,date,amount / k1,2026-03-02T10:00:05Z,5.00 / k2,2026-03-03T11:20:15Z,12.00",
			"event_id=[ref] occurred_at=[date] amount=[amount]"},
		"whole minor units, and padded IDs": {
			"ref,ts,paid / k1 ,1772445605,150000 / k2 ,1772536815,250000",
			"event_id=[ref] occurred_at=[ts] amount_minor=[paid] trim:true"},
		"no header, and the sender's dollar": {
			"c1,2026-03-02 10:00:00,$1500 / c2,2026-03-03 11:20:00,$2500",
			"event_id=[column1] occurred_at=[column2] amount=[column3] currency=['CAD'] click_id=[column1] header:column1,column2,column3 -occurred_at"},
		"row numbers, and nothing else in common": {
			"id,order id,date / 1,x1,05/06/2026 10:00 / 2,x2,06/06/2026 10:00 / 3,x3,07/06/2026 10:00",
			"event_id=[order id] occurred_at=[date]"},
		"numbers that the times confirm": {
			"no,date,value / 2,2026-03-03 11:20:15,high / 3,2026-03-04 12:40:25,low",
			"event_id=[no] occurred_at=[date]"},
	} {
		if got := receiverOf(Roles(recon.Sides[Input]{Sender: csv(t, sent), Receiver: csv(t, c.file)}, time.UTC)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestYenDoNotHideATablesMinorUnits(t *testing.T) {
	rows := func(dollars string) string {
		return "order_id,payout / k1,150 / k2,250 / k3,350 / k4," + dollars + " / k5," + dollars
	}
	table := Input{Types: table("order_id, payout Int64"), Previews: csv(t, rows("1250")).Previews}
	m := Roles(recon.Sides[Input]{Sender: csv(t, rows("12.50")), Receiver: table}, time.UTC)
	if got := served(m, recon.AmountMinor); got != "- / payout" {
		t.Errorf("minor units: %s", got)
	}
}

func TestTheSheetWithTheOtherSidesIDsIsChosen(t *testing.T) {
	sheetOf := func(name, rows string) sheet.Preview {
		preview := csv(t, "ref,date / "+rows).Previews[0]
		preview.Sheet = name
		return preview
	}
	old, first, second := sheetOf("Old", "x1,2026-02-01 / x2,2026-02-02"), sheetOf("A", "k1,2026-03-02"), sheetOf("B", "k2,2026-03-03")
	for want, previews := range map[string][]sheet.Preview{"sheet:A -occurred_at": {old, first}, "-occurred_at": {old, first, second}} {
		m := Roles(recon.Sides[Input]{Sender: csv(t, sent), Receiver: Input{File: &config.File{}, Previews: previews}}, time.UTC)
		if got, want := receiverOf(m), "event_id=[ref] occurred_at=[date] "+want; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALargeFileIsSearchedForTheOtherSidesIDs(t *testing.T) {
	var text strings.Builder
	text.WriteString("ref,date")
	for i := range 5000 {
		fmt.Fprintf(&text, " / %s,2026-03-02", map[bool]string{true: "k1", false: fmt.Sprint("x", i)}[i == 4321])
	}
	sender := csv(t, sent)
	for want, wanted := range [][]string{nil, sender.IDs()} {
		receiver := csv(t, text.String(), wanted...)
		if m := Roles(recon.Sides[Input]{Sender: sender, Receiver: receiver}, time.UTC); m.Matches != want || !receiver.Partial() {
			t.Errorf("%d matches, want %d; partial: %t", m.Matches, want, receiver.Partial())
		}
	}
}
