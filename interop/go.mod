module github.com/inred-go/inred/interop

go 1.26.0

require github.com/inred-go/inred v0.0.0

replace github.com/inred-go/inred => ../
