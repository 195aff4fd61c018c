package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
)

// The partner has lost two of the table's events, and has another amount for one.
func TestInitTakesAPartnersFile(t *testing.T) {
	t.Parallel()
	const events = 47
	w := newWarehouse(t)
	w.steady("sent", "", "SELECT n AS id, concat('K-', toString(n)) AS conversion_id, occurred_at, amount_minor * 1000 AS payout_cents, 'RUB' AS currency FROM EVENTS", events)
	text := "Отчёт за день\n№;Дата;Время;\"Метка: #\x1b[31m\";Цена, руб.;Кол-во;Сбор\n"
	for n := 2; n < events; n++ {
		at := day.Add(3*time.Hour + time.Duration(n*86400/events)*time.Second).UTC()
		quantity, price := 1+n%2, (101+n)*10/(1+n%2)
		if n == 9 {
			price++
		}
		text += fmt.Sprintf("%d;%s;K-%d;%d,00;%d;0,30\n", n-1, at.Format("02.01.2006;15:04:05"), n, price, quantity)
	}
	text, err := charmap.Windows1251.NewEncoder().String(text + "Итого;;;;;;13,80\n")
	must(t, err)
	here, err := os.Getwd()
	must(t, err)
	file, err := filepath.Rel(here, saved(t, "partner.csv", text))
	must(t, err)
	f := newConfigFile(t, w.ReaderDSN, "")
	env := []string{"WHRECON_WAREHOUSE_DSN=" + w.ReaderDSN}
	run := func(args ...string) *result {
		r, _ := startOnFiles(t, env, append(args, "--config", f.path)...)
		return r.wait()
	}

	args := []string{"init", "--sender", "sent", "--receiver", file}
	mentions(t, run(args...).exits(exitUsage).stderr.String(), "--encoding receiver=windows-1251")
	shown := run(append(args, "--encoding", "receiver=windows-1251")...).exits(0).output()
	mentions(t, f.text(), "45 events", "file: \"../", "encoding: windows-1251", "timezone: Etc/GMT-3", `["Дата", "Время"]`, `"Кол-во * Цена, руб."`, "'RUB'")
	if strings.Contains(shown+f.text(), "\x1b") {
		t.Errorf("a header reached the terminal as it is: %q", shown+f.text())
	}
	equal(t, "check", decode[checkup](t, run("check", "--json").exits(0).stdout.Bytes()).codes(), nil)
	drillFiles(t, env, "--config", f.path).finds(findings{Missing: 2, Changed: 1})
}

func TestInitTakesTwoFilesWithNoServer(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "whrecon.yaml")
	sent := saved(t, "sent.csv", "event_id,occurred_at,amount\na,2026-03-02 10:00:05,1.50\nb,2026-03-03 11:00:05,2.50\n")
	partner := saved(t, "partner.csv", "Order ID,Date,Total\nx,03/02/2026 10:00:05,1.50\n")
	run := func(args ...string) *result {
		r, _ := startOnFiles(t, nil, append([]string{"init", "--config", config, "--sender", sent, "--receiver", filepath.Join(filepath.Dir(partner), "*.csv")}, args...)...)
		return r.wait()
	}
	mentions(t, run().exits(exitUsage).stderr.String(), "--date-order receiver=mdy")
	mentions(t, run("--date-order", "receiver=mdy").exits(0).output(), "No event was found on both sides")
	drillFiles(t, nil, "--config", config, "--from", "2026-03-02", "--to", "2026-03-03").finds(findings{Missing: 1, Extra: 1})
}
