package jose

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	gojose "github.com/go-jose/go-jose/v4"

	"github.com/hotpath/hotpath/aescbc"
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var suites = map[int]gojose.ContentEncryption{32: gojose.A128CBC_HS256, 48: gojose.A192CBC_HS384, 64: gojose.A256CBC_HS512}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type letter struct{ key, text []byte }

// eachBackend gives f letters of mixed suites, with every length around the edges of AES's and SHA-2's blocks.
func eachBackend(t *testing.T, f func(*testing.T, kerneltest.Rand, []letter)) {
	kerneltest.Each(t, slices.Concat(cpu.AESBackends(), cpu.HashBackends()), func(t *testing.T) {
		r := kerneltest.NewRand(1)
		var letters []letter
		for n := 1; n < 280; n++ {
			for _, keySize := range []int{32, 48, 64} {
				letters = append(letters, letter{r.Bytes(keySize), r.Bytes(n)})
			}
		}
		f(t, r, append(letters, letter{r.Bytes(32), r.Bytes(200_000)}, letter{r.Bytes(64), r.Bytes(70_000)}))
	})
}

var base64url = base64.RawURLEncoding

// toSeal returns the message that makes a token for the key itself, with no key wrapping.
// The header's length varies, because it is the additional data.
func (l letter) toSeal(r kerneltest.Rand) aescbc.Message {
	header := fmt.Appendf(nil, `{"alg":"dir","enc":%q,"kid":%q}`, suites[len(l.key)], strings.Repeat("k", r.IntN(130)))
	return aescbc.Message{Key: l.aead(), Nonce: r.Bytes(aescbc.BlockSize), Src: l.text, AdditionalData: base64url.AppendEncode(nil, header)}
}

func (l letter) aead() *aescbc.AEAD { return must(aescbc.NewAEAD(l.key)).(*aescbc.AEAD) }

func (l letter) theyOpen(m aescbc.Message, sealed []byte) ([]byte, error) {
	tag := len(sealed) - len(l.key)/2
	token := strings.Join([]string{string(m.AdditionalData), "", base64url.EncodeToString(m.Nonce),
		base64url.EncodeToString(sealed[:tag]), base64url.EncodeToString(sealed[tag:])}, ".")
	return must(gojose.ParseEncryptedCompact(token, []gojose.KeyAlgorithm{gojose.DIRECT}, []gojose.ContentEncryption{suites[len(l.key)]})).Decrypt(l.key)
}

// theySeal returns the message that opens a token of go-jose's.
func (l letter) theySeal(r kerneltest.Rand) aescbc.Message {
	recipient := gojose.Recipient{Algorithm: gojose.DIRECT, Key: l.key, KeyID: strings.Repeat("k", r.IntN(130))}
	parts := strings.Split(must(must(must(gojose.NewEncrypter(suites[len(l.key)], recipient, nil)).Encrypt(l.text)).CompactSerialize()), ".")
	decoded := func(i int) []byte { return must(base64url.DecodeString(parts[i])) }
	return aescbc.Message{Key: l.aead(), Nonce: decoded(2), Src: append(decoded(3), decoded(4)...), AdditionalData: []byte(parts[0])}
}

func TestTheyOpenOurTokens(t *testing.T) {
	eachBackend(t, func(t *testing.T, r kerneltest.Rand, letters []letter) {
		var msgs []aescbc.Message
		for _, l := range letters {
			msgs = append(msgs, l.toSeal(r))
		}
		aescbc.SealMany(msgs)
		for i, m := range msgs {
			for call, sealed := range map[string][]byte{"SealMany": m.Dst, "Seal": m.Key.Seal(nil, m.Nonce, m.Src, m.AdditionalData)} {
				if got, err := letters[i].theyOpen(m, sealed); err != nil || !bytes.Equal(got, m.Src) {
					t.Fatalf("%s of %d bytes under a key of %d: go-jose got %.40x, %v", call, len(m.Src), len(letters[i].key), got, err)
				}
			}
		}
	})
}

// Every fifth token is damaged, and both must refuse just those.
func TestWeOpenTheirTokens(t *testing.T) {
	eachBackend(t, func(t *testing.T, r kerneltest.Rand, letters []letter) {
		var msgs []aescbc.Message
		for i, l := range letters {
			m := l.theySeal(r)
			if i%5 == 0 {
				part := [][]byte{m.Src, m.Nonce}[i%2]
				part[r.IntN(len(part))] ^= 1 << r.IntN(8)
			}
			msgs = append(msgs, m)
		}
		if got, want := aescbc.OpenMany(msgs), (len(msgs)+4)/5; got != want {
			t.Errorf("OpenMany refused %d tokens, want %d", got, want)
		}
		for i, m := range msgs {
			want, wantErr := letters[i].theyOpen(m, m.Src)
			alone, aloneErr := m.Key.Open(nil, m.Nonce, m.Src, m.AdditionalData)
			if !bytes.Equal(m.Dst, want) || !bytes.Equal(alone, want) || (m.Err == nil) != (wantErr == nil) || (aloneErr == nil) != (wantErr == nil) {
				t.Fatalf("token %d: OpenMany gave %.40x, %v; Open %.40x, %v; go-jose %.40x, %v", i, m.Dst, m.Err, alone, aloneErr, want, wantErr)
			}
		}
	})
}
