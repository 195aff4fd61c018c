package sheet

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"whrecon/internal/recon"
)

// maxWorkbook bounds the time and memory that an unzipped workbook can take.
const maxWorkbook = 256 << 20

// storage is how a cell is kept: as text, or as a number with this style.
type storage int32

const asText storage = -1

// storages has a sheet's cells, by row and column from 0.
type storages [][]storage

// scanStorage reads what excelize's row reader does not tell: whether a cell is a
// number, and whether the XML is whole. It takes damage for the end of a sheet,
// and the rows after it would look lost.
func scanStorage(ctx context.Context, input Input) (*contents, error) {
	archive, err := zip.OpenReader(input.Path)
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return nil, Unreadable(input.Name, err)
	}
	if err != nil {
		return nil, notWorkbook(input.Name, err)
	}
	defer archive.Close()
	var size uint64
	for _, member := range archive.File {
		size += min(member.UncompressedSize64, maxWorkbook+1)
		if size > maxWorkbook {
			return nil, recon.Usagef("%s is over %d MiB when unzipped, which is the limit for xlsx; save it as CSV, which has none", input.Name, maxWorkbook>>20)
		}
	}
	members, elsewhere, err := findMembers(archive)
	if err != nil {
		return nil, notWorkbook(input.Name, err)
	}
	found := &contents{map[string]storages{}, elsewhere}
	for sheet, member := range members {
		if found.sheets[sheet], err = scanSheet(ctx, archive, member); err != nil {
			return nil, cmp.Or(ctx.Err(), notWorkbook(input.Name, err))
		}
	}
	return found, nil
}

// contents is what a workbook's archive tells.
type contents struct {
	sheets map[string]storages
	// elsewhere has the parts that excelize looks for only under their usual names, by those names.
	elsewhere map[string][]byte
}

// link leads from one part of an archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func readXML[T any](archive fs.FS, name string) (into T, err error) {
	content, err := fs.ReadFile(archive, name)
	if err == nil {
		err = xml.Unmarshal(content, &into)
	}
	return into, err
}

// linksOf gives each Target from the archive's root. The part "" is the archive itself.
func linksOf(archive fs.FS, part string) ([]link, error) {
	folder, name := path.Split(part)
	all, err := readXML[struct {
		Links []link `xml:"Relationship"`
	}](archive, folder+"_rels/"+name+".rels")
	for i, l := range all.Links {
		var absolute bool
		if all.Links[i].Target, absolute = strings.CutPrefix(l.Target, "/"); !absolute {
			all.Links[i].Target = path.Join(folder, l.Target)
		}
	}
	return all.Links, err
}

// findMembers returns where in the archive each sheet is. It follows the links, since not every program uses Excel's names.
func findMembers(archive fs.FS) (members map[string]string, elsewhere map[string][]byte, err error) {
	top, err := linksOf(archive, "")
	main := slices.IndexFunc(top, func(l link) bool { return path.Base(l.Type) == "officeDocument" })
	if main < 0 {
		return nil, nil, cmp.Or(err, errors.New("it holds no workbook"))
	}
	book, bookErr := readXML[struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}](archive, top[main].Target)
	links, err := linksOf(archive, top[main].Target)
	members, elsewhere = map[string]string{}, map[string][]byte{}
	for _, l := range links {
		kind := path.Base(l.Type)
		if usual := "xl/" + kind + ".xml"; (kind == "sharedStrings" || kind == "styles") && l.Target != usual && err == nil {
			elsewhere[usual], err = fs.ReadFile(archive, l.Target)
		}
	}
	for _, sheet := range book.Sheets {
		members[sheet.Name] = ""
		if i := slices.IndexFunc(links, func(l link) bool { return l.ID == sheet.ID }); i >= 0 {
			members[sheet.Name] = links[i].Target
		}
	}
	return members, elsewhere, cmp.Or(bookErr, err)
}

func scanSheet(ctx context.Context, archive fs.FS, member string) (s storages, err error) {
	content, err := archive.Open(member)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	for tokens := xml.NewDecoder(content); err == nil; {
		var token xml.Token
		token, err = tokens.Token()
		switch element, _ := token.(xml.StartElement); {
		case element.Name.Local == "row":
			err = cmp.Or(s.addRow(element), ctx.Err())
		case element.Name.Local == "c" && len(s) > 0:
			err = s.addCell(element)
		}
	}
	if errors.Is(err, io.EOF) {
		return s, nil
	}
	return nil, err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// addRow takes a row with no number for the next one, as addCell does a cell with no name.
func (s *storages) addRow(element xml.StartElement) error {
	number, err := strconv.Atoi(attribute(element, "r"))
	if err != nil {
		number = len(*s) + 1
	}
	if number <= len(*s) || number > excelize.TotalRows {
		return errors.New("its rows are out of order")
	}
	*s = append(*s, make(storages, number-len(*s))...)
	return nil
}

func (s storages) addCell(element xml.StartElement) error {
	row := &s[len(s)-1]
	column, _, err := excelize.CellNameToCoordinates(attribute(element, "r"))
	if err != nil {
		column = len(*row) + 1
	}
	if column <= len(*row) {
		return errors.New("its cells are out of order")
	}
	if column > maxColumns {
		return nil // no column is read there
	}
	stored := asText
	if kind := attribute(element, "t"); kind == "" || kind == "n" {
		style, _ := strconv.ParseUint(attribute(element, "s"), 10, 31) // with none it is the first
		stored = storage(style)
	}
	*row = append(append(*row, make([]storage, column-1-len(*row))...), stored)
	return nil
}

func (s storages) at(row, column int) storage {
	if row < len(s) && column < len(s[row]) {
		return s[row][column]
	}
	return asText
}

func (r *Reader) openWorkbook(input Input, found *contents) (*excelize.File, error) {
	book, err := excelize.OpenFile(input.Path, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbook, TmpDir: r.Scratch})
	if err != nil {
		return nil, notWorkbook(input.Name, err)
	}
	for name, content := range found.elsewhere {
		book.Pkg.Store(name, content)
		// The styles were read when the file was opened.
		book.Styles = nil
	}
	return book, nil
}

func notWorkbook(name string, err error) error {
	return recon.Usagef("%s is cut short, damaged, locked with a password or not xlsx (%w); save it again", name, err)
}
