package aescbc
type AEAD = aead
type Message struct { Key *AEAD; Dst, Nonce, Src, AdditionalData []byte; Err error }
func SealMany(ms []Message) { for i := range ms { m := &ms[i]; m.Dst = m.Key.Seal(m.Dst, m.Nonce, m.Src, m.AdditionalData) } }
func OpenMany(ms []Message) (f int) { for i := range ms { m := &ms[i]; d, err := m.Key.Open(m.Dst, m.Nonce, m.Src, m.AdditionalData); m.Err = err; if err == nil { m.Dst = d } else { f++ } }; return }
