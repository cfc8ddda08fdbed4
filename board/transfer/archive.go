package transfer

import (
	"archive/zip"
	"io"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
	"docket/board/transfer/internal/table"
)

// maxZipDepth limits how deeply folders nest in a zip, since the cost of listing them grows with the square of the depth.
const maxZipDepth = 64

func readArchive(r io.ReaderAt, size int64, o Options) (none board.PortableProject, _ error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return none, source.Refuse("The zip or XLSX file is cut off or damaged (%v). Save it again.", err)
	} else if err := checkArchive(archive); err != nil {
		return none, err
	}
	holds := func(names ...string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return slices.Contains(names, f.Name) })
	}
	switch {
	case holds("word/document.xml", "ppt/presentation.xml", "xl/workbook.bin", "META-INF/manifest.xml", "Index/Document.iwa"):
		return none, source.Refuse("This is an office document other than XLSX, such as ODS, Numbers, XLSB or Word. Save its table as XLSX or CSV.")
	case !holds("xl/workbook.xml"):
		return ReadFolder(archive, o)
	case o.Format != "" && o.table().Kind == table.Unknown:
		return none, source.Refuse("This is an XLSX workbook, not a %s file. Leave out --format.", o.Format)
	}
	return table.ReadWorkbook(io.NewSectionReader(r, 0, size), o.table())
}

// checkArchive refuses a zip that is too large, encrypted or too deep, without unpacking it. The declared sizes can be trusted, since
// archive/zip fails on an entry that is longer than it declares.
func checkArchive(archive *zip.Reader) error {
	const encrypted = 1
	room := uint64(board.MaxImportSize)
	for _, f := range archive.File {
		switch {
		case f.UncompressedSize64 > room:
			return source.ErrTooLarge
		case f.Flags&encrypted != 0:
			return source.Refuse("The zip has a password. Make it again without one.")
		case strings.Count(f.Name, "/")+strings.Count(f.Name, `\`) > maxZipDepth:
			return source.Refuse("The zip has folders more than %d deep. Zip only the backlog folder.", maxZipDepth)
		}
		room -= f.UncompressedSize64
	}
	return nil
}
