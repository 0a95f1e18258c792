package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"
)

const (
	topRows    = 300 // how many rows the guesses look at
	headerRows = 30  // how far down the header may be
)

// row is one line of a table. Its cells are valid until the next row is read.
type row struct {
	n       int // where it is in the file
	cells   []string
	answers []answer // judgments that the format keeps outside the cells
}

// sheet is the table that every format is turned into.
type sheet struct {
	name   string
	scan   func(yield func(row) error) error
	keys   []string // the header, where the format gives it; otherwise it is one of the rows
	width  int      // of the widest row, where that is known
	judged bool     // rows carry answers
	report Report   // what the format's reader left out

	top []row // the first rows that are not blank
	layout
}

// layout is where a sheet's header is and what it says.
type layout struct {
	// plain means that a row which reads like the header is data too.
	plain  bool
	header []string // no name is blank or repeated
	titles int      // how many of the top rows stand above the header
	first  int      // the index in top of the first row of data
}

func (s *sheet) load() error {
	err := s.scan(func(r row) error {
		if len(r.cells) > maxColumns && filled(r.cells[maxColumns:]) > 0 {
			return errTooManyColumns
		}
		if filled(r.cells) > 0 {
			r.cells = slices.Clone(r.cells[:min(len(r.cells), maxColumns)])
			s.top = append(s.top, r)
		}
		if len(s.top) == topRows {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if s.width > maxColumns {
		return errTooManyColumns
	}
	s.layout = s.findLayout(fieldOf)
	if s.keys == nil && s.first > 0 && countFields(s.header, fieldOf) == 0 && looksLikeData(s.top[s.titles:]) {
		s.header, s.first = nameColumns(nil, len(s.header)), s.titles
	}
	return nil
}

func (s *sheet) findLayout(recognise func(string) field) layout {
	if s.keys != nil || len(s.top) == 0 {
		return layout{header: nameColumns(s.keys, 0)}
	}
	at := findHeader(s.top, recognise)
	return layout{header: nameColumns(s.top[at].cells, s.width), titles: at, first: at + 1}
}

// findHeader picks the row with the most recognised names or, where names are no help, the first row that
// is as wide and as full as the data.
func findHeader(top []row, recognise func(string) field) int {
	candidates := top[:min(len(top), headerRows)]
	usualExtent := commonest(top, func(r row) int { return extent(r.cells) })
	usualFilled := commonest(top, func(r row) int { return filled(r.cells) })
	best, most := -1, 1
	for i, r := range candidates {
		if n := countFields(r.cells, recognise); n > most {
			best, most = i, n
		}
	}
	if best < 0 && usualFilled == 1 { // in a table of one column, a title is as wide as the header
		best = slices.IndexFunc(candidates[:min(len(candidates), 4)], func(r row) bool {
			return slices.ContainsFunc(r.cells, func(cell string) bool { return recognise(cell) == fieldText })
		})
	}
	if best >= 0 {
		return best
	}
	for i, r := range candidates {
		n := filled(r.cells)
		if isBlank(r.cells[0]) && n > 1 { // the unnamed index of a data frame
			n++
		}
		if extent(r.cells) >= usualExtent && n >= usualFilled || n > 1 && countFields(r.cells, recognise) > 0 && n*2 > usualFilled+1 {
			return i
		}
	}
	return 0
}

// looksLikeData reports whether the first row holds values, so that the table has no header.
func looksLikeData(rows []row) bool {
	for i, cell := range rows[0].cells {
		if isBlank(cell) {
			continue
		}
		_, isTime := parseClock(cell)
		recurs := slices.ContainsFunc(rows[1:], func(r row) bool { return i < len(r.cells) && r.cells[i] == cell })
		if isTime || recurs || strings.HasSuffix(cell, ".") && strings.Contains(cell, " ") {
			return true
		}
	}
	return false
}

func nameColumns(cells []string, width int) []string {
	header := make([]string, max(len(cells), width))
	seen := map[string]bool{}
	for i := range header {
		name := unnamed(i)
		if i < len(cells) && !isBlank(cells[i]) {
			name = tidy(cells[i])
		}
		header[i] = name
		for n := 2; seen[header[i]]; n++ {
			header[i] = fmt.Sprintf("%s (%d)", name, n)
		}
		seen[header[i]] = true
	}
	return header
}

// unnamed is what a column without a header is called: its letter, as in a spreadsheet.
func unnamed(index int) string {
	letters, err := excelize.ColumnNumberToName(index + 1)
	if err != nil {
		letters = strconv.Itoa(index + 1)
	}
	return "Column " + letters
}

// rows yields the rows of data that are not blank, each as wide as the header.
func (s *sheet) rows(l layout, report *Report, yield func(row) error) error {
	for _, title := range s.top[:l.titles] {
		report.skip("above the header", title.n)
	}
	if l.first >= len(s.top) {
		return nil
	}
	start := s.top[l.first].n
	cells := make([]string, len(l.header))
	return s.scan(func(r row) error {
		width := extent(r.cells)
		switch {
		case r.n < start, width == 0:
			return nil
		case width > len(cells):
			return invalid("line %d has %d cells but the header has %d; put quotation marks around text that holds the separator, or name every column", r.n, width, len(cells))
		case !l.plain && l.first > l.titles && width > 1 && slices.Equal(r.cells, s.top[l.titles].cells):
			report.skip("the header again", r.n)
			return nil
		}
		clear(cells[copy(cells, r.cells):])
		r.cells = cells
		return yield(r)
	})
}

// values lists a column's cells in the top rows, without the blank ones.
func (s *sheet) values(column int) []string {
	var values []string
	for _, r := range s.top[s.first:] {
		if column < len(r.cells) && !isBlank(r.cells[column]) {
			values = append(values, strings.TrimSpace(r.cells[column]))
		}
	}
	return values
}

// rank orders a workbook's sheets by how much each looks like the talk.
func (s *sheet) rank() int {
	rank := len(s.top)
	if text := findColumn(s.header, fieldText); text >= 0 && len(s.values(text)) > 0 {
		rank += topRows * countFields(s.header, fieldOf)
	}
	return rank
}

// resembles reports whether two sheets hold talk in the same columns, as when each is a lesson.
func (s *sheet) resembles(other *sheet) bool {
	a, b := findColumn(s.header, fieldText), findColumn(other.header, fieldText)
	return a >= 0 && b >= 0 && squash(s.header[a]) == squash(other.header[b]) && len(s.values(a)) > 0 &&
		(findColumn(s.header, fieldSpeaker) < 0) == (findColumn(other.header, fieldSpeaker) < 0)
}

// packedRows holds a table in memory, in little more than the size of its text.
type packedRows struct {
	rows  []packedRow
	width int
}

type packedRow struct {
	n     int
	cells string // joined by a byte that UTF-8 never has
}

const cellBreak = "\xff"

func (p *packedRows) add(n int, cells ...string) {
	if width := extent(cells); width > 0 {
		p.width = max(p.width, width)
		p.rows = append(p.rows, packedRow{n, strings.Join(cells[:width], cellBreak)})
	}
}

func (p *packedRows) sheet(name string) *sheet {
	return &sheet{name: name, width: p.width, scan: func(yield func(row) error) error {
		var cells []string
		for _, r := range p.rows {
			cells = slices.AppendSeq(cells[:0], strings.SplitSeq(r.cells, cellBreak))
			if err := yield(row{n: r.n, cells: cells}); err != nil {
				return err
			}
		}
		return nil
	}}
}

// tidy gives a name one form, however it was spaced and however its accents were stored.
func tidy(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

func filled(cells []string) int { return len(cells) - count(cells, isBlank) }

// extent is the number of cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}

func count[T any](all []T, test func(T) bool) int {
	n := 0
	for _, v := range all {
		if test(v) {
			n++
		}
	}
	return n
}

// mostly reports whether there are values and at least four in five pass the test.
func mostly[T any](all []T, test func(T) bool) bool {
	return len(all) > 0 && count(all, test)*5 >= len(all)*4
}

// commonest is the most frequent measure of the rows; of two as frequent, the larger.
func commonest(rows []row, measure func(row) int) int {
	counts := map[int]int{}
	best := 0
	for _, r := range rows {
		m := measure(r)
		counts[m]++
		if counts[m] > counts[best] || counts[m] == counts[best] && m > best {
			best = m
		}
	}
	return best
}
