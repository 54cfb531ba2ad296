module top(input clk, input [7:0] d, output [7:0] q);
  reg [63:0] lfsr = 1, acc = 0; reg [39:0] a, b; reg [79:0] p;
  always @(posedge clk) begin
    lfsr <= {lfsr[62:0], lfsr[63] ^ lfsr[62] ^ lfsr[60] ^ lfsr[59]};
    a <= lfsr[39:0] ^ d; b <= lfsr[63:24]; p <= a * b; acc <= acc + p[79:16];
  end
  assign q = acc[63:56] ^ acc[7:0];
endmodule
