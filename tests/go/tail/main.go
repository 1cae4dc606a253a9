// tail URL KEY reads a whole log over HTTP with Go's sumdb packages, and prints its size and root.
// It proves every entry, and that the log extends each multiple of a thousand entries.
package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type server string

func (s server) get(path string) []byte {
	reply := must(http.Get(string(s) + "/" + path))
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", path, reply.Status)
	}
	return must(io.ReadAll(reply.Body))
}

// tlog-tiles leaves the height out of Go's paths, and says "entries" for "data".
func (s server) tile(tile tlog.Tile) []byte {
	return s.get(strings.NewReplacer("tile/8/data", "tile/entries", "tile/8", "tile").Replace(tile.Path()))
}

func (s server) Height() int                     { return 8 }
func (s server) SaveTiles([]tlog.Tile, [][]byte) {}

func (s server) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	for _, tile := range tiles {
		data = append(data, s.tile(tile))
	}
	return data, nil
}

func main() {
	source := server(os.Args[1])
	keys := note.VerifierList(must(note.NewVerifier(os.Args[2])))
	_, head, _ := strings.Cut(must(note.Open(source.get("checkpoint"), keys)).Text, "\n")
	tree := must(tlog.ParseTree([]byte("go.sum database tree\n" + head)))

	// Every stored hash comes from the served tiles, at once, so that each is fetched once.
	indexes := make([]int64, tlog.StoredHashCount(tree.N))
	for i := range indexes {
		indexes[i] = int64(i)
	}
	stored := must(tlog.TileHashReader(tree, source).ReadHashes(indexes))
	hashes := tlog.HashReaderFunc(func(wanted []int64) (found []tlog.Hash, err error) {
		for _, index := range wanted {
			found = append(found, stored[index])
		}
		return found, nil
	})

	var bundle []byte
	for index := int64(0); index < tree.N; index++ {
		if index%256 == 0 {
			width := 256
			if tree.N-index < 256 {
				width = int(tree.N - index)
			}
			bundle = source.tile(tlog.Tile{H: 8, L: -1, N: index / 256, W: width})
		}
		end := 2 + int(binary.BigEndian.Uint16(bundle))
		proof := must(tlog.ProveRecord(tree.N, index, hashes))
		check(tlog.CheckRecord(proof, tree.N, tree.Hash, index, tlog.RecordHash(bundle[2:end])))
		bundle = bundle[end:]
		if index%1000 == 999 {
			earlier := must(tlog.TreeHash(index+1, hashes))
			proof := must(tlog.ProveTree(tree.N, index+1, hashes))
			check(tlog.CheckTree(proof, tree.N, tree.Hash, index+1, earlier))
		}
	}
	fmt.Println(tree.N, tree.Hash)
}
