package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// inspectWorkbook reads the XML itself, to find what excelize silently skips: broken XML, which it takes for the end of a sheet, and
// formulas without a result, notes, pictures, links and merged cells.
func inspectWorkbook(file []byte) (warnings, uncomputed []string, err error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, nil, err
	}
	found, sheets := map[string]bool{}, sheetNames(archive)
	for _, f := range archive.File {
		switch name := strings.ToLower(f.Name); {
		case path.Ext(name) == ".xml" && (path.Dir(name) == "xl/worksheets" || name == "xl/sharedstrings.xml"):
			var formulas formulaScanner
			if err := inspectPart(f, found, &formulas); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", f.Name, err)
			} else if part := path.Base(f.Name); formulas.uncomputed.count > 0 {
				uncomputed = append(uncomputed, fmt.Sprintf("The sheet %q has formulas without a stored result, which are read as empty: %s. "+
					"Open the workbook in a spreadsheet program and save it again.", cmp.Or(sheets[part], part), &formulas.uncomputed))
			}
		case strings.HasPrefix(name, "xl/comments"):
			found["The workbook has notes on cells, which are left out."] = true
		case strings.HasPrefix(name, "xl/media/"):
			found["The workbook has pictures, which are left out."] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), uncomputed, nil
}

func inspectPart(f *zip.File, found map[string]bool, formulas *formulaScanner) error {
	part, err := f.Open()
	if err != nil {
		return err
	}
	defer part.Close()
	for decoder := xml.NewDecoder(part); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		formulas.scan(token)
		switch element, _ := token.(xml.StartElement); {
		case element.Name.Local == "hyperlink":
			found["The workbook has links behind cells. Only their text is read."] = true
		case element.Name.Local == "mergeCell" && slices.ContainsFunc(element.Attr, spansRows):
			found["The workbook has cells that are merged across rows. Their text counts for the first of those rows only."] = true
		}
	}
}

func spansRows(area xml.Attr) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	from, to, ok := strings.Cut(area.Value, ":")
	return ok && strings.TrimLeft(from, letters) != strings.TrimLeft(to, letters)
}

// formulaScanner finds the formulas of a sheet that have no stored result, as a script writes them. They read as empty cells.
type formulaScanner struct {
	uncomputed tally
	cell       string
	// text says that the result is a text, which may be empty.
	text, formula, inValue, computed bool
}

func (w *formulaScanner) scan(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		switch token.Name.Local {
		case "c":
			*w = formulaScanner{uncomputed: w.uncomputed, cell: attribute(token, "r"), text: attribute(token, "t") == "str"}
		case "f":
			w.formula = true
		case "v", "is":
			w.inValue, w.computed = true, w.text
		}
	case xml.CharData:
		w.computed = w.computed || w.inValue
	case xml.EndElement:
		if w.inValue = false; token.Name.Local == "c" && w.formula && !w.computed {
			w.uncomputed.add(fmt.Sprintf("%.12s", cmp.Or(w.cell, "a cell")))
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// sheetNames maps each sheet's file in the zip, such as sheet1.xml, to the name on its tab.
func sheetNames(archive *zip.Reader) map[string]string {
	var index struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	for _, name := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} {
		if part, err := archive.Open(name); err == nil {
			_ = xml.NewDecoder(part).Decode(&index) // a sheet then goes by its part's name
			_ = part.Close()
		}
	}
	byID, names := map[string]string{}, map[string]string{}
	for _, s := range index.Sheets {
		byID[s.ID] = s.Name
	}
	for _, p := range index.Parts {
		names[path.Base(p.Target)] = byID[p.ID]
	}
	return names
}
