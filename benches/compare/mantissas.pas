// A d16.5 to its mantissa, and the allocations on the way.
program mantissas;

uses
  SysUtils, trades;

const
  Count = 20000000;
var
  Order: Torders_log;
  Plain, Counting: TMemoryManager;
  Allocations, I: Integer;
  Sum, Started: Int64;

function CountedGetMem(Size: PtrUInt): Pointer;
begin
  Inc(Allocations);
  Result := Plain.GetMem(Size);
end;

begin
  Order.price[0] := 5;
  Order.price[1] := 16;
  CgInt64ToDecimal(10150000, Order.price);
  GetMemoryManager(Plain);
  Counting := Plain;
  Counting.GetMem := @CountedGetMem;
  SetMemoryManager(Counting);
  Started := GetTickCount64;
  Sum := 0;
  for I := 1 to Count do
    Inc(Sum, CgDecimalToInt64(Order.price));
  if Sum <> Int64(Count) * 10150000 then
    Halt(1);
  WriteLn('| Pascal | ', (GetTickCount64 - Started) / (Count / 1000000):0:1, ' | ', Allocations / Count:0:0, ' |');
end.
