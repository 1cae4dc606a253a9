// Peer is a log and a verifier made of Go's sumdb/note and sumdb/tlog.
//
//	peer write ORIGIN <entries   writes a key, and a file of each kind for every size
//	peer check VKEY FILE...      checks .tlog-proof and consistency files
//	peer sign KEY_FILE <text     prints the signed note
package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const proofStamp = "c2sp.org/tlog-proof@v1"

type consistency struct {
	Format         string         `json:"format"`
	From           int64          `json:"from"`
	FromRoot       tlog.Hash      `json:"fromRoot"`
	FromCheckpoint string         `json:"fromCheckpoint"`
	Proof          tlog.TreeProof `json:"proof"`
	Checkpoint     string         `json:"checkpoint"`
}

func try(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	try(err)
	return value
}

func sign(key, text string) string {
	return string(must(note.Sign(&note.Note{Text: text}, must(note.NewSigner(key)))))
}

func write(origin string, entries []string) {
	key, vkey, err := note.GenerateKey(rand.Reader, origin)
	try(err)
	save := func(name, text string) { try(os.WriteFile(name, []byte(text), 0o600)) }
	save("go.key", key)
	save("go.vkey", vkey)

	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	for index, entry := range entries {
		stored = append(stored, must(tlog.StoredHashes(int64(index), []byte(entry), reader))...)
	}
	head := func(size int64) string {
		return sign(key, fmt.Sprintf("%s\n%d\n%s\n", origin, size, must(tlog.TreeHash(size, reader))))
	}

	size := int64(len(entries))
	save("go.checkpoint", head(size))
	for index := int64(0); index < size; index++ {
		extra := base64.StdEncoding.EncodeToString([]byte(entries[index]))
		text := fmt.Sprintf("%s\nextra %s\nindex %d\n", proofStamp, extra, index)
		for _, hash := range must(tlog.ProveRecord(size, index, reader)) {
			text += hash.String() + "\n"
		}
		save(fmt.Sprintf("go-%d.tlog-proof", index), text+"\n"+head(size))

		from := index + 1
		proof := append(tlog.TreeProof{}, must(tlog.ProveTree(size, from, reader))...)
		root := must(tlog.TreeHash(from, reader))
		file := consistency{"benchlog-consistency/v1", from, root, head(from), proof, head(size)}
		save(fmt.Sprintf("go-%d.json", from), string(must(json.Marshal(file))))
	}
}

func open(vkey, checkpoint string) (int64, tlog.Hash) {
	opened := must(note.Open([]byte(checkpoint), note.VerifierList(must(note.NewVerifier(vkey)))))
	lines := strings.Split(opened.Text, "\n")
	return must(strconv.ParseInt(lines[1], 10, 64)), must(tlog.ParseHash(lines[2]))
}

func check(vkey, text string) error {
	if !strings.HasPrefix(text, proofStamp+"\n") {
		var file consistency
		try(json.Unmarshal([]byte(text), &file))
		size, root := open(vkey, file.Checkpoint)
		return tlog.CheckTree(file.Proof, size, root, file.From, file.FromRoot)
	}
	top, checkpoint, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(top, "\n")
	entry := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra ")))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	var proof tlog.RecordProof
	for _, line := range lines[3:] {
		proof = append(proof, must(tlog.ParseHash(line)))
	}
	size, root := open(vkey, checkpoint)
	return tlog.CheckRecord(proof, size, root, index, tlog.RecordHash(entry))
}

func main() {
	input := string(must(io.ReadAll(os.Stdin)))
	switch command, operand := os.Args[1], os.Args[2]; command {
	case "write":
		write(operand, strings.Split(strings.TrimSpace(input), "\n"))
	case "sign":
		fmt.Print(sign(strings.TrimSpace(string(must(os.ReadFile(operand)))), input))
	case "check":
		for _, name := range os.Args[3:] {
			try(check(operand, string(must(os.ReadFile(name)))))
		}
	default:
		log.Fatal("unknown command ", command)
	}
}
